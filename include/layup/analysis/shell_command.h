/* A layup command line as a value. Every command that layup prints is written from one. */
#ifndef LAYUP_ANALYSIS_SHELL_COMMAND_H
#define LAYUP_ANALYSIS_SHELL_COMMAND_H
#include "layup/base/buffer.h"
#include "layup/trace/model.h"

struct word_list {
    const char *const *items;
    size_t count;
};

/* All strings are borrowed and not quoted. NULL, false or 0 leaves an option out. */
struct shell_command {
    const char *command; /* "stats"; "" for the viewer; NULL to write only the options */
    struct word_list paths;
    const char *base_folder; /* is put before relative paths, so that the line works anywhere */

    const char *input_format, *unit, *columns, *align;
    bool connected;

    bool has_from, has_to;
    int64_t from, to;
    const char *view, *rows, *hide, *where, *counter, *step;

    const char *sort;
    bool reverse;
    struct range sort_window; /* left out if empty */
    struct word_list pins, opened;
    const char *colour_by;

    const char *report, *table, *state, *what_if;
    size_t bins, limit;
    const char *query;
};

/* Appends the line, quoted for a POSIX shell and without a newline. */
void shell_command_write(const struct shell_command *line, struct buffer *out);
#endif
