/* What the readers of NVIDIA's and AMD's SQLite files share. */
#ifndef LAYUP_FORMATS_GPU_DATABASE_H
#define LAYUP_FORMATS_GPU_DATABASE_H
#include "layup/base/buffer.h"
#include "layup/base/database.h"
#include "layup/formats/format.h"

bool is_others_database(struct text head); /* SQLite, but not layup's own */

/* The input can seek. A file that is cut short opens too, with its whole pages. */
sqlite3 *gpu_database_open(struct input *input, bool *is_cut, struct error *err);
/* Also if a writer has left a journal, which only SQLite may settle, by writing to the file. */
void warn_if_incomplete(const struct reading *reading, bool is_cut);

/* Passes SQLite's status on. A lack of memory must not pass for something that the file lacks. */
int noted(int status);

uint32_t gpu_stream(struct sink *sink, uint32_t process, int64_t device, int64_t stream);

/* One end of the arrows from a call to the work that it launched. */
struct launch_end {
    uint64_t key; /* within the file */
    int64_t correlation, time;
    enum end_role role;
    uint32_t thread;
};

/* Also sets the correlation in the detail of the call or the work. */
void add_launch_end(struct sink *sink, struct launch_end end, struct detail *detail);

void attributes_add_dimensions(struct buffer *members, const char *name, const int64_t sizes[3]);
#endif
