#include "console.h"

#include "interruption.h"

#include "layup/base/file.h"
#include "layup/import/overwrite.h"
#include "layup/render/grid.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

/* This allocates nothing, since it must also report a lack of memory. A long line goes in pieces.
 */
static void print_message(const char *prefix, const char *message)
{
    enum { LONGEST_CHARACTER = 4 };
    char piece[4096];
    struct buffer safe = {.data = piece, .capacity = sizeof piece}; /* never grows */
    buffer_add_string(&safe, "layup: ");
    buffer_add_string(&safe, prefix);
    for (struct text rest = text_of(message); rest.size;) {
        buffer_add_character(&safe, text_next_safe_character(&rest));
        if (safe.size + LONGEST_CHARACTER >= sizeof piece) {
            fputs(piece, stderr);
            buffer_clear(&safe);
        }
    }
    fprintf(stderr, "%s\n", piece);
}

void console_error(const char *message)
{
    print_message("", message);
}

void console_point_at(const char *text, size_t place)
{
    struct buffer line = {0};
    term_caps_set_locale(); /* for the widths of characters */
    buffer_add_safe(&line, (struct text){text, place});
    int column = text_columns(buffer_text(&line));
    buffer_add_safe(&line, text_of(text + place));
    fprintf(stderr, "  %s\n  %*s^\n", buffer_string(&line), column, "");
    buffer_free(&line);
}

void console_warning(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_message("warning: ", message);
}

void console_warnings(const struct trace *trace)
{
    for (size_t i = 0; i < trace->warning_count; i++)
        print_message("warning: ", trace->warnings[i]);
}

bool console_is_terminal(const struct options *options)
{
    return !options->output && isatty(STDOUT_FILENO);
}

static bool save(const char *path, struct text bytes, struct error *err)
{
    /* A pipe leaves nothing behind and may block for ever, so signals must still work there. */
    if (output_is_direct(path))
        return file_save_marked(path, bytes, err);
    interruption_defer();
    bool ok = file_save_marked(path, bytes, err);
    interruption_allow();
    return ok;
}

bool console_deliver(const struct options *options, const struct buffer *result, struct error *err)
{
    if (options->output)
        return overwrite_check(options->output, &options->reading, buffer_text(result), err) &&
               save(options->output, buffer_text(result), err);
    if (write_fully(STDOUT_FILENO, result->data, result->size))
        return true;
    int cause = errno;
    if (cause == EPIPE) { /* the parent left SIGPIPE ignored */
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    return fail(err, "cannot write to standard output: %s", strerror(cause));
}

static void print_notes(const struct table *table)
{
    for (size_t i = 0; i < table->notes.count; i++) {
        char line[2048];
        snprintf(line, sizeof line, "%s: %s", table->title, table->notes.items[i]);
        print_message("note on ", line);
    }
}

bool console_deliver_tables(const struct options *options, const table_list *tables,
                            struct range window, enum table_format usual, struct error *err)
{
    struct buffer result = {0};
    enum table_format format = options->has_format ? options->format : usual;
    tables_write(tables->items, tables->count, window, format, &result);
    bool ok = console_deliver(options, &result, err);
    bool drops_notes = format == TABLE_CSV || format == TABLE_STATS;
    for (size_t i = 0; ok && drops_notes && i < tables->count; i++)
        print_notes(tables->items[i]);
    buffer_free(&result);
    return ok;
}
