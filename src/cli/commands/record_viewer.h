/* The viewer of `record --view`. It is a process of its own, so that nothing that happens to it can
 * harm the job. */
#ifndef LAYUP_CLI_COMMANDS_RECORD_VIEWER_H
#define LAYUP_CLI_COMMANDS_RECORD_VIEWER_H
#include "cli/launch/child.h"
#include "layup/base/arena.h"

struct record_viewer {
    pid_t pid;   /* 0 if there is none */
    int news[2]; /* a pipe of struct viewer_news */
    int log;     /* for what the job would write on the terminal, or -1 */
    const char *log_folder, *log_path;
};

#define NO_RECORD_VIEWER ((struct record_viewer){.log = -1})

/* Call it before the job starts. Where there can be no viewer it says why, and the job runs as it
 * would without. */
struct record_viewer record_viewer_start(const char *folder, struct arena *arena);
/* Tells the viewer how the job has ended, and waits until the user leaves it. Then says where the
 * job's output is, and shows its end if that may explain a failure. */
void record_viewer_finish(struct record_viewer *viewer, struct child_end end, const char *summary,
                          bool has_recording);
#endif
