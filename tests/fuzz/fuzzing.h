/* The fuzz targets. Each takes any bytes and aborts where layup breaks a rule; the sanitizers
 * find the rest. libFuzzer and the replay test call the same functions, on one thread. */
#ifndef LAYUP_TESTS_FUZZING_H
#define LAYUP_TESTS_FUZZING_H
#include "layup/base/buffer.h"
#include "layup/import/import.h"

struct fuzz_target {
    const char *name; /* also of its folders in seeds/ and faults/ */
    void (*run)(const struct fuzz_target *target, struct text input);
    unsigned mutations; /* how many the replay test can afford */
};

extern const struct fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

void fuzz_reader(const struct fuzz_target *target, struct text input); /* the one of that name */
void fuzz_otf2(const struct fuzz_target *target, struct text input);
void fuzz_nsys(const struct fuzz_target *target, struct text input);
void fuzz_paraver(const struct fuzz_target *target, struct text input);
void fuzz_files(const struct fuzz_target *target, struct text input);
void fuzz_events(const struct fuzz_target *target, struct text input);
void fuzz_layup(const struct fuzz_target *target, struct text input);
void fuzz_forged(const struct fuzz_target *target, struct text input);
void fuzz_theme(const struct fuzz_target *target, struct text input);
void fuzz_settings(const struct fuzz_target *target, struct text input);
void fuzz_marks(const struct fuzz_target *target, struct text input);
void fuzz_arguments(const struct fuzz_target *target, struct text input);

/* Asks what the commands and the viewer ask; `seed` chooses the window, the view and the rest.
 * Of a store that is not forged, every answer must also agree with the others. Closes the store. */
void examine_store(struct store *store, uint64_t seed, bool is_forged);

/* ---- For the targets ---- */

_Noreturn void rule_broken(const char *file, int line, const char *rule, const char *detail);
#define insist(rule) ((rule) ? (void)0 : rule_broken(__FILE__, __LINE__, #rule, ""))
#define insist_ok(call, err) \
    ((call) ? (void)0 : rule_broken(__FILE__, __LINE__, #call, (err)->message))

/* A new, empty place in the scratch folder. The path lasts until exit. */
const char *fresh_path(const char *name);
const char *fresh_file(const char *name, struct text content);

/* Takes one file off an input that holds several, with "<next>" between them. */
struct text take_file(struct text *input);

/* tests/fuzz/base.layup.gz, unpacked: for the targets whose input is not a trace. */
const char *base_trace_path(void);
#endif
