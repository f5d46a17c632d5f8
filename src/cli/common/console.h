/* All that the commands print. Messages are made safe for a terminal here. */
#ifndef LAYUP_CLI_COMMON_CONSOLE_H
#define LAYUP_CLI_COMMON_CONSOLE_H
#include "options.h"

void console_error(const char *message);
void console_point_at(const char *text, size_t place); /* with a caret under that byte */
void console_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void console_warnings(const struct trace *trace);

/* Whether a command's result goes to a terminal. */
bool console_is_terminal(const struct options *options);

/* Writes a command's result, as it is, to standard output, or whole or not at all to the file of
 * -o, which must not be a trace. A closed pipe ends the program quietly.
 */
bool console_deliver(const struct options *options, const struct buffer *result, struct error *err);

/* The same for tables, in the format of --format or else the usual one. */
bool console_deliver_tables(const struct options *options, const table_list *tables,
                            struct range window, enum table_format usual, struct error *err);
#endif
