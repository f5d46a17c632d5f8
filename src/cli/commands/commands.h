/* The commands, in one table from which dispatch, help, the manual and completions come.
 * A new command is a file with its run function, and a line in commands.c. */
#ifndef LAYUP_CLI_COMMANDS_COMMANDS_H
#define LAYUP_CLI_COMMANDS_COMMANDS_H
#include "cli/common/options.h"

enum { EXAMPLE_LIMIT = 5 };

struct example {
    const char *line, *purpose;
};

struct command {
    const char *name;  /* "" for the viewer */
    const char *usage; /* what follows the name */
    const char *summary;
    const char *details;   /* paragraphs for its own help, each on one line; may be NULL */
    unsigned groups;       /* of the options that it takes */
    option_choice *choice; /* the words that may follow, in place of files; or NULL */
    bool needs_files;
    bool takes_command; /* its first word and all that follow are another program's */
    struct example examples[EXAMPLE_LIMIT];
    /* On failure the caller prints the error, and its kind gives the exit status. */
    bool (*run)(const struct options *options, struct error *err);
};

extern const struct command commands[]; /* the viewer is the first */
extern const size_t command_count;

const struct command *command_named(const char *name); /* or NULL */

bool view_command(const struct options *options, struct error *err);
bool show_command(const struct options *options, struct error *err);
bool stats_command(const struct options *options, struct error *err);
bool info_command(const struct options *options, struct error *err);
bool findings_command(const struct options *options, struct error *err);
bool diff_command(const struct options *options, struct error *err);
bool compare_command(const struct options *options, struct error *err);
bool sql_command(const struct options *options, struct error *err);
bool export_command(const struct options *options, struct error *err);
bool import_command(const struct options *options, struct error *err);
bool record_command(const struct options *options, struct error *err);
bool cache_command(const struct options *options, struct error *err);
bool manual_command(const struct options *options, struct error *err);
bool completion_command(const struct options *options, struct error *err);

/* Answers `layup __complete WORD...`, whose last word is being typed. The first line is "files",
 * "folders", "programs" or "words"; each further line is a completion, with a tab before any
 * description. */
void complete_words(char *const *words, size_t count, struct buffer *out);

option_choice cache_choice, completion_choice;

/* view_command(), with the `news` of struct viewer_source. */
bool view_job(const struct options *options, int news, struct error *err);
#endif
