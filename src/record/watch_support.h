/* What liblayup-watch needs of liblayup-record beyond mpi_support.h, and on the same terms. */
#ifndef LAYUP_RECORD_WATCH_SUPPORT_H
#define LAYUP_RECORD_WATCH_SUPPORT_H
#include "mpi_support.h"
#include <stddef.h>

/* Whether an interval of the state can be written here, which may be in a signal handler or within
 * the allocator. If so, its begin, descriptions and end then need no lock and no memory. */
bool layup_watch_reserve(layup_state state);
enum { LAYUP_WATCH_PATH_LIMIT = 256 };

/* The thread's number in the process's file, or -1 if it has written nothing. */
int64_t layup_watch_thread(void);

/* Copies the path for the process's samples. False if it has no file. */
bool layup_watch_samples_path(char *into, size_t size);

/* For the thread's innermost open interval. */
void layup_watch_set_region(uint64_t region);
void layup_watch_set_lock(layup_place place, uintptr_t address);
void layup_watch_set_waker(uint32_t thread, int64_t time, layup_place place);
void layup_watch_set_file(const char *path);

/* liblayup-watch defines these two, where it is loaded. */
__attribute__((weak, visibility("default"))) void layup_watch_mpi_started(void);
__attribute__((weak, visibility("default"))) void layup_watch_stand_down(void);
#endif
