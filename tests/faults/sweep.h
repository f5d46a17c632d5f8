/* Runs a command many times, each with another of its calls going wrong (see injector.c).
 *
 * A sweep tries a seeded sample of the places in the program that make the call. With
 * LAYUP_SWEEP=places it tries them all, and with LAYUP_SWEEP=calls every single call.
 * LAYUP_SWEEP_TRACES, a list of paths with colons between, takes the place of the samples. */
#ifndef LAYUP_TESTS_FAULTS_SWEEP_H
#define LAYUP_TESTS_FAULTS_SWEEP_H
#include "support/testing.h"

struct fault {
    const char *call, *action;
    const char *words; /* an extended regular expression for the error that it may cause */
    size_t sample;     /* of places, in a sweep */
};

/* Each is a shell command, or NULL. Only `command` meets the fault. If it succeeds, what it and
 * `after` print must be as without the fault; if not, `after` must print what it would have
 * without the command. */
struct scenario {
    const char *before, *command, *after;
};

/* A cmocka setup. From here on $LAYUP in run_shell() is FAULTY_PROGRAM, the one with the injector,
 * whose cache files are its own. The scratch folder
 * has the samples heat.csv.gz, training.json.gz, solver, pieces.slog and calls.sqlite.gz. */
int sweep_setup(void **state);

/* Sets $TRACE to each trace in turn: `for (size_t i = 0; sweep_trace(i); i++)`. */
bool sweep_trace(size_t index);

/* Prints each run that went wrong, and gives their count. To save time, a sanitized build does only
 * every fifth sweep. */
size_t sweep(struct fault fault, struct scenario scenario);

/* The numbers of the calls to try, by the file "sites" that FAULT_LOG=sites has left. A place is
 * given only once for each action. The list ends in a 0, and lasts until the next call. */
const size_t *sweep_choose(struct fault fault);

/* Makes an SQLite file in the scratch folder, or changes one. */
void run_sql(const char *name, const char *sql);
#endif
