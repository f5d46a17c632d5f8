/* How library code reports a failure: it fills the caller's error and returns false or NULL.
 * A message is one line that names the file, the place and what to do. It may hold any bytes from
 * a trace, so whoever prints it makes it safe first (buffer_add_safe). */
#ifndef LAYUP_BASE_ERROR_H
#define LAYUP_BASE_ERROR_H
#include <stdatomic.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum error_kind {
    ERROR_FAILED,         /* the input, or a file that is written */
    ERROR_SYSTEM,         /* a read failed: the input may be sound */
    ERROR_UNKNOWN_FORMAT, /* as far as layup can tell, the input is no trace at all */
    ERROR_USAGE,          /* a wrong option or argument */
    ERROR_THRESHOLD,      /* a limit that the user set was passed */
    ERROR_CANCELLED,      /* a cancel flag was raised */
    ERROR_DAMAGED,        /* a store file is not as it was written */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

void error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Puts formatted text before the message that is already there. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_result(void)
{
    return false;
}

/* These evaluate to false, for `return fail(...)`. Macros, so that static analysis can see that. */
#define fail_as(err, kind, ...) (error_set(err, kind, __VA_ARGS__), error_result())
#define fail(err, ...) fail_as(err, ERROR_FAILED, __VA_ARGS__)
#define fail_cancelled(err) fail_as(err, ERROR_CANCELLED, "interrupted")

/* Long work takes a flag that another thread or a signal handler may raise. A NULL flag is never
 * raised. */
static inline bool is_cancelled(const atomic_bool *cancel)
{
    return cancel && atomic_load_explicit(cancel, memory_order_relaxed);
}
#endif
