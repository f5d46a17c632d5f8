/* The folder of a recording, and the note in it that tells how long the job ran. */
#ifndef LAYUP_CLI_LAUNCH_RECORD_FOLDER_H
#define LAYUP_CLI_LAUNCH_RECORD_FOLDER_H
#include "layup/base/arena.h"
#include "layup/record/layout.h"

struct record_folder {
    const char *name; /* as the user would know it */
    const char *path; /* absolute */
    bool is_new;
    int note_fd;
    struct recording_header note;
};

/* Makes the folder and the note. Without a name it takes the first free of layup-run, layup-run-2
 * and so on. A folder that holds a recording is refused with ERROR_USAGE. */
bool record_folder_claim(struct record_folder *folder, const char *name, struct arena *arena,
                         struct error *err);

void record_folder_note_time(struct record_folder *folder); /* the job has run until now */

struct record_totals {
    size_t files;
    size_t ranks; /* that the job's MPI worlds had, recorded or not */
    uint64_t bytes;
    bool has_stacks, has_samples;
};

/* Counts the processes' files. If there are none, it removes the note, and the folder if layup made
 * it. */
struct record_totals record_folder_close(struct record_folder *folder);
#endif
