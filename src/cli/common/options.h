/* The options of every command, in one table from which parsing and help both come.
 * A new option is a member of `struct options`, a setter and a line in options.c. */
#ifndef LAYUP_CLI_COMMON_OPTIONS_H
#define LAYUP_CLI_COMMON_OPTIONS_H
#include "cli/launch/mpi_choice.h"
#include "layup/analysis/report.h"
#include "layup/analysis/shell_command.h"
#include "layup/analysis/table_writer.h"
#include "layup/import/import.h"
#include "layup/render/view_model.h"

/* A command takes options by the group. */
enum option_group {
    OPTIONS_GENERAL = 1 << 0,   /* --help, --version */
    OPTIONS_READING = 1 << 1,   /* how the files are read */
    OPTIONS_SELECTION = 1 << 2, /* window, view, rows, hidden states, condition */
    OPTIONS_LOOK = 1 << 3,      /* how the timeline is drawn */
    OPTIONS_FRAME = 1 << 4,     /* a picture on standard output */
    OPTIONS_TABLES = 1 << 5,
    OPTIONS_FORMAT = 1 << 6,
    OPTIONS_OUTPUT = 1 << 7,
    OPTIONS_SHARD = 1 << 8,
    OPTIONS_TABLE_CHOICE = 1 << 9, /* --table, without the options that shape one */
    OPTIONS_STEPS = 1 << 10,
    OPTIONS_DIFF = 1 << 11,
    OPTIONS_RECORD = 1 << 12,
    OPTIONS_VIEWER = 1 << 13,
    OPTIONS_COUNTERS = 1 << 14,
};

enum colour_use { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };

/* What `layup record` takes besides MPI calls, unless it is told not to. */
enum { PART_SAMPLES, PART_THREADS, PART_IO, RECORD_PART_COUNT };
extern const char *const record_parts[RECORD_PART_COUNT];

/* The parsed command line. Strings point into argv, and are NULL where not given. */
struct options {
    ARRAY(const char *) paths;
    bool help, version, follow;

    struct read_options reading;
    const char *unit; /* as it was typed */
    enum alignment alignment;
    unsigned jobs;        /* 0 if not given */
    uint64_t byte_budget; /* as in struct import_request */
    bool refresh;         /* read the files even if the cache has them */

    bool has_shard;
    unsigned shard, shard_count; /* the count is 0 for auto */

    bool has_from, has_to, has_view;
    int64_t from, to;
    enum view view;
    const char *counter; /* a pattern, like the next */
    const char *rows;    /* a pattern; those given are joined by commas */
    const char *hide;    /* likewise */
    const char *where;   /* a condition; those given are joined by CONDITION_AND */

    const char *sort; /* a key, as in struct row_order; in stats, a column of the instances */
    bool reverse;
    struct range sort_window; /* empty if not given */
    ARRAY(const char *) pins, opened;
    const char *colour_by, *layout;

    const char *theme;
    int width, height; /* of --size; 0 if not given */
    enum colour_use colour;

    ARRAY(const char *) tables;
    ARRAY(const struct report *) reports;
    const char *state, *step; /* patterns */
    const char *what_if;      /* a change on each line */
    bool has_step_number;
    int64_t step_number;
    bool has_fail_above;
    double fail_above;   /* percent */
    size_t before_count; /* of the paths that stand before --vs; 0 if not given */
    size_t bins;         /* 0 if not given */
    size_t limit;        /* likewise */
    int digits;          /* negative if not given */
    bool has_format;
    enum table_format format;
    const char *output;
    enum mpi_kind mpi;
    unsigned left_out; /* a bit for each of record_parts */

    struct arena arena;
};

/* The words that an option takes, for help and suggestions; NULL past the last. */
typedef const char *option_choice(size_t index);
void choices_write(option_choice *choice, struct buffer *out); /* "a, b or c" */
/* Ignores case. The error suggests the nearest. */
bool choices_find(option_choice *choice, const char *value, size_t *index, struct error *err);

struct option_spec {
    const char *name;     /* without its dashes */
    char letter;          /* its short form, or 0 */
    const char *argument; /* "TIME"; NULL for a flag */
    enum option_group group;
    const char *help;
    option_choice *choice; /* may be NULL */
    void (*list)(
        struct buffer *lines); /* values to complete, where others are valid too; or NULL */
    /* On failure says what is wrong with the value; the parser adds the option's name. */
    bool (*set)(struct options *options, const char *value, struct error *err);
    size_t flag; /* for a flag, in place of `set`: the offset of its bool in `struct options` */
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;

/* The files, how they are read, and the selection. It borrows from the options. */
struct shell_command options_command(const struct options *options);
/* The same for one of the paths. It borrows from the options, and is not freed. */
struct options options_for_path(const struct options *options, size_t index);
void options_free(struct options *options);
#endif
