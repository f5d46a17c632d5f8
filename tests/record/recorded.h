/* For the tests that record a scene of scenes.c. Folders are within the scratch folder. */
#ifndef LAYUP_TESTS_RECORD_RECORDED_H
#define LAYUP_TESTS_RECORD_RECORDED_H
#include "support/testing.h"

static inline struct outcome record_scene(const char *folder, const char *scene)
{
    return run_shell("exec $LAYUP record -o %s -- '%s' %s", folder, SCENES, scene);
}

static inline void record_well(const char *folder, const char *scene)
{
    struct outcome outcome = record_scene(folder, scene);
    if (outcome.status != 0)
        test_stop(__FILE__, __LINE__, "%s: status %d: %s", scene, outcome.status, outcome.errors);
}

/* The rows of the answer as CSV, without the heading. */
static inline const char *answer(const char *folder, const char *query)
{
    struct outcome outcome = RUN_LAYUP("sql", folder, query, "--format", "csv");
    const char *heading_end = strchr(outcome.out, '\n');
    if (outcome.status != 0 || !heading_end)
        test_stop(__FILE__, __LINE__, "%s: %s", query, outcome.errors);
    return heading_end + 1;
}

static inline const char *counts_by_state(const char *folder)
{
    return answer(folder, "SELECT state, count(*) FROM intervals GROUP BY 1 ORDER BY 1");
}

static inline long bytes_in(const char *folder)
{
    return strtol(run_shell("cat %s/* | wc -c", folder).out, NULL, 10);
}

static inline const char *warnings_about(const char *folder)
{
    return RUN_LAYUP("sql", folder, "SELECT 1").errors;
}
#endif
