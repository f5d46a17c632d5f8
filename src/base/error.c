#include "layup/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    /* Formatted apart, since an argument may be the present message. */
    struct error next = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *err = next;
}

void error_prefix(struct error *err, const char *format, ...)
{
    char prefix[sizeof err->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_set(err, err->kind, "%s%s", prefix, err->message);
}
