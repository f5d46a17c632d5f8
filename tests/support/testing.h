/* What every test needs: cmocka, a scratch folder, seeded random numbers, and ways to open a trace
 * or run the program. Helpers fail the running test themselves. */
#ifndef LAYUP_TESTS_TESTING_H
#define LAYUP_TESTS_TESTING_H
#include "layup/base/buffer.h"
#include "layup/import/import.h"

/* cmocka has a fail() of its own. */
#undef fail

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* 1 under AddressSanitizer, else 0. */
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#elif defined __has_feature
#define IS_SANITIZED __has_feature(address_sanitizer)
#else
#define IS_SANITIZED 0
#endif

/* Unlike cmocka's assertions, this one tells static analysis that it does not return. */
_Noreturn void test_stop(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define require(condition) ((condition) ? (void)0 : test_stop(__FILE__, __LINE__, "%s", #condition))
#define require_ok(call, err) \
    ((call) ? (void)0 : test_stop(__FILE__, __LINE__, "%s: %s", #call, (err)->message))
#define assert_contains(haystack, needle) check_contains(__FILE__, __LINE__, haystack, needle)
void check_contains(const char *file, int line, const char *haystack, const char *needle);

/* A path in a folder that is made on first use and removed at exit. The cache and the user's XDG
 * folders are in it too. Strings from this header last until exit. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, struct text content);
const char *source_path(const char *relative); /* within the checkout */
struct text file_content(const char *path);    /* ends in a NUL */

uint64_t random_next(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t limit);

/* Imports afresh, whatever the cache holds. The caller closes the store. */
struct store *open_trace(const char *path);
struct store *open_trace_with(struct import_request request, struct error *err); /* or NULL */
struct store *open_content(struct text content);
const char *refusal_of(struct text content);        /* the message with which it must be refused */
const char *warnings_of(const struct store *store); /* one a line */

/* Every interval as "RANK:THREAD STATE BEGIN END\n", in nanoseconds, by thread and index. */
const char *intervals_of(struct store *store);

struct outcome {
    int status; /* the exit status, or 128 + a signal */
    const char *out, *errors;
};

/* Runs the built program in the scratch folder, without input: RUN_LAYUP("info", path). */
#define RUN_LAYUP(...) run_layup((const char *const[]){__VA_ARGS__, NULL})
struct outcome run_layup(const char *const *arguments);
/* Runs a shell command likewise, with the program in $LAYUP. */
struct outcome run_shell(const char *format, ...) PRINTF_LIKE(1, 2);
#endif
