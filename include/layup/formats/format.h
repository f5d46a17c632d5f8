/* The readers: each recognises one format by its content, and turns its bytes into calls on a
 * sink. They keep no state between files, so any number may run at once. */
#ifndef LAYUP_FORMATS_FORMAT_H
#define LAYUP_FORMATS_FORMAT_H
#include "layup/base/input.h"
#include "layup/trace/sink.h"

enum { FORMAT_HEAD_SIZE = 1 << 18 }; /* how much of a file recognition may look at */

/* What the user said about the input. Zeroed, everything is left to the files. */
struct read_options {
    const char *format;  /* a format's name, to override recognition */
    const char *columns; /* "state=Op,start=T0" */
    struct unit unit;    /* of times whose unit the file does not state */
    bool connected;      /* the pieces of a call become one interval */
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
};

enum likeness { LIKE_NOT, LIKE_MAYBE, LIKE_SURELY };

struct format {
    const char *name;  /* for --input-format and `info`: "slog1" */
    const char *title; /* for people: "SLOG-1" */
    bool is_text;      /* its head and its input come without a byte order mark, as UTF-8 */
    bool needs_seek;   /* its input can seek */
    enum likeness (*recognise)(struct text head, const struct read_options *options);
    /* Keeps what precedes any damage, and warns. Fails only where the file as a whole is of no
     * use; the caller puts the path before the message. The caller also reports input_problem(),
     * and a file that gave no event. */
    bool (*read)(const struct reading *reading, struct error *err);
};

extern const struct format *const known_formats[];
extern const size_t known_format_count;

const struct format *format_named(const char *name); /* or NULL */

/* The format of a reading's newly opened input, which is left ready for that format's reader, apart
 * from seeking. NULL if it is empty or unknown; the message does not name the file. */
const struct format *format_recognise(const struct reading *reading, struct error *err);
#endif
