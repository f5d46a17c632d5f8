/* TEXT REGEXP PATTERN, with POSIX extended expressions. */
#include "connection.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>

static void free_expression(void *expression)
{
    regfree(expression);
    free(expression);
}

static regex_t *compile(sqlite3_context *result, const char *pattern)
{
    regex_t *expression = xcalloc(1, sizeof *expression);
    int code = regcomp(expression, pattern, REG_EXTENDED | REG_NOSUB);
    if (code == 0)
        return expression;
    char cause[100], message[300];
    regerror(code, expression, cause, sizeof cause);
    snprintf(message, sizeof message, "cannot use the regular expression '%.100s': %s", pattern,
             cause);
    if (code == REG_ESPACE)
        sqlite3_result_error_nomem(result);
    else
        sqlite3_result_error(result, message, -1);
    free(expression);
    return NULL;
}

static void match(sqlite3_context *result, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *pattern = (const char *)sqlite3_value_text(arguments[0]);
    const char *subject = (const char *)sqlite3_value_text(arguments[1]);
    if (!pattern || !subject)
        return;
    regex_t *kept = sqlite3_get_auxdata(result, 0);
    regex_t *expression = kept ? kept : compile(result, pattern);
    if (!expression)
        return;
    errno = 0; /* to glibc, no memory is no match */
    int code = regexec(expression, subject, 0, NULL, 0);
    if (code == REG_ESPACE || (code != 0 && errno == ENOMEM))
        sqlite3_result_error_nomem(result);
    else
        sqlite3_result_int(result, code == 0);
    if (!kept)
        sqlite3_set_auxdata(result, 0, expression, free_expression);
}

int regexp_add(sqlite3 *db)
{
    return sqlite3_create_function(db, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, match,
                                   NULL, NULL);
}
