/* The readers: each recognises one format by its content, and turns its bytes into calls on a
 * sink. They keep no state between files, so any number may run at once. */
#ifndef LAYUP_FORMATS_FORMAT_H
#define LAYUP_FORMATS_FORMAT_H
#include "layup/base/input.h"
#include "layup/trace/sink.h"

enum { FORMAT_HEAD_SIZE = 1 << 18 }; /* how much of a file recognition may look at */
enum { DEEP_PROBE_SIZE = 32 << 20 }; /* how much of a stream a deep probe may hold in memory */

/* The user's options for reading. Zeroed, everything is left to the files. */
struct read_options {
    const char *format;  /* a format's name, to override recognition */
    const char *columns; /* "state=Op,start=T0" */
    struct unit unit;    /* of times whose unit the file does not state */
    bool connected;      /* the pieces of a call become one interval */
};

/* How far a growing file has been read. */
struct read_place {
    uint64_t offset; /* of the first byte that is left, as input_offset() counts */
    uint64_t block;  /* for sink_set_block() */
};

struct reading {
    const char *path; /* as the user gave it */
    struct input *input;
    const struct read_options *options;
    const char *scratch_folder; /* for nameless files */
    struct sink *const *sinks;  /* one for each thread that the reader may use; at least one */
    unsigned sink_count;
    /* A format with companions reads only every `shard_count`th of them, from `shard` on. */
    unsigned shard, shard_count;
    /* A reader that finds that its quick way was wrong sets this and stops the sinks. The import
     * then starts again, with NULL here. It is also NULL where an input can be read only once. */
    atomic_bool *asks_again;
    /* Set if the file is followed. The end of the input is then not the end of the file: the reader
     * leaves a last record that may be incomplete, and notes here where to go on. */
    struct read_place *place;
};

/* A reader that can go on where it stopped. Its state is `size` zeroed bytes at first. Only `start`
 * is called once; each call may bring another input and other sinks. A failure while following only
 * means that the file must be read from its start. */
struct read_steps {
    size_t size;
    bool (*start)(void *state, const struct reading *reading, struct error *err);
    bool (*advance)(void *state, const struct reading *reading, struct error *err);
    /* Does what the end of the file calls for, without an input, and leaves the state as it is. */
    bool (*conclude)(void *state, const struct reading *reading, struct error *err);
    void (*release)(void *state); /* what it holds, even if `start` failed */
};

enum likeness { LIKE_NOT, LIKE_MAYBE, LIKE_SURELY };
enum folder_priority { PRIORITY_RESULT = -1, PRIORITY_USUAL, PRIORITY_WHOLE_TRACE };

struct format {
    const char *name;  /* for --input-format and `info`: "slog1" */
    const char *title; /* for people: "SLOG-1" */
    bool is_text;      /* the reader gets UTF-8 without a byte order mark */
    bool needs_seek;   /* the reader gets an input that can seek */
    bool needs_end;    /* it cannot read just the start of a file */
    enum likeness (*recognise)(struct text head, const struct read_options *options);
    /* Keeps what precedes any damage, and warns. Fails only if the whole file is unusable; the
     * caller puts the path before the message. The caller also reports input_problem(), and a file
     * without events. */
    bool (*read)(const struct reading *reading, struct error *err);
    const struct read_steps *steps; /* in place of `read`, for a format that can be followed */

    /* The rest is optional. */

    /* Looks beyond the head when no format's signature has matched. It consumes no input. */
    bool (*deep_probe)(struct input *input);
    /* The members below apply to the files whose names have this ending: ".otf2". */
    const char *ending;
    /* Of a folder's files, only those with the highest priority are opened. */
    enum folder_priority folder_priority;
    /* For an archive: the endings of the files that hold the events of NAME.ENDING, up to a NULL.
     * They lie in the folder NAME, and NAME with the first ending lies beside it. */
    const char *const *companions;
    /* The endings of files that lie beside NAME.ENDING and describe it, up to a NULL. Here any of
     * the names may also end in ".gz" or ".zst". */
    const char *const *side_files;
    /* Mixes the content into the hash, for a file that can change and keep its size and dates. */
    bool (*hash_content)(const char *path, uint64_t *hash, struct error *err);
    const char *shared_file; /* the name of a file that every shard of an import needs */
};

extern const struct format *const known_formats[];
extern const size_t known_format_count;

const struct format *format_named(const char *name); /* or NULL */
/* The format whose `ending` the path has. For any other path, one whose members are all zero. */
const struct format *format_by_ending(const char *path);
bool format_is_companion(const struct format *format, const char *path);

/* The format that has side files and the path's ending, or NULL. */
const struct format *format_with_side_files(const char *path);
/* The path of such a trace's side file, in the arena. NULL if there is none. */
const char *side_file_of(const char *path, const char *ending, struct arena *arena);

/* The format of a reading's newly opened input, which is left ready for that format's reader, apart
 * from seeking. NULL if it is empty or unknown; the message does not name the file. */
const struct format *format_recognise(const struct reading *reading, struct error *err);
bool format_read(const struct format *format, const struct reading *reading, struct error *err);
#endif
