/* What a Paraver trace says before its records: its first line, and the hosts and threads that its
 * .row file names. */
#ifndef LAYUP_FORMATS_PARAVER_HEADER_H
#define LAYUP_FORMATS_PARAVER_HEADER_H
#include "layup/base/input.h"
#include "layup/base/map.h"

struct paraver_task {
    int64_t first_thread, thread_count; /* among the threads of all tasks */
    int64_t node;                       /* from 1; 0 if unknown */
};

/* Zeroed, it is empty. */
struct paraver_header {
    int64_t tick;                     /* nanoseconds */
    int64_t end;                      /* ticks */
    ARRAY(int64_t) cpus_before;       /* for each node, how many the earlier ones have */
    ARRAY(size_t) first_tasks;        /* of each application, and then the number of all */
    ARRAY(struct paraver_task) tasks; /* by rank */
    ARRAY(const char *) hosts, thread_names;
    struct arena arena;
};

bool paraver_parse_header(struct paraver_header *header, struct text line);
void paraver_read_rows(struct paraver_header *header, struct input *row_file);

/* Applications and tasks count from 1. NO_ID if the header has no such task. */
uint32_t paraver_rank(const struct paraver_header *header, int64_t application, int64_t task);
void paraver_header_free(struct paraver_header *header);
#endif
