/* The tree over a thread's chunks. A branch describes up to four children, which are chunks at
 * level 0 and branches above. Their exact sums and their sketches are two objects of their own,
 * since tables need only the one and frames only the other.
 *
 *   branch  varints: level, child count, address of the sums, of the sketches; then for each
 *           child: length of time, interval count, address, size of its sums, of its sketch
 *   sums    varints, for each kind: kind, exclusive, inclusive less that, count; and if that is
 *           not 0, shortest, and longest less that
 *
 * A size of 0 means that the child has too few intervals, or too many kinds, to be worth one. */
#ifndef LAYUP_STORE_TREE_H
#define LAYUP_STORE_TREE_H
#include "layup/trace/events.h"
#include "object_file.h"

enum { TREE_FANOUT = 4, TREE_LEVELS = 20 };

/* Writes one thread's tree after another. */
struct tree_writer;

/* The catalog's kinds must be complete. */
struct tree_writer *tree_writer_new(struct object_file_writer *objects,
                                    const struct catalog *catalog);
void tree_writer_free(struct tree_writer *writer); /* accepts NULL */

/* In order. The payload is a reference to a detail. */
bool tree_add(struct tree_writer *writer, const struct event *event, struct text payload,
              struct error *err);

/* Returns the root's address, and fills in the thread's life, count and cpus. */
bool tree_end_thread(struct tree_writer *writer, struct catalog_thread *thread, uint64_t *root,
                     struct error *err);

/* Adds the time and count of each kind, over all the threads written, to the catalog. */
void tree_add_totals(const struct tree_writer *writer, struct catalog *catalog);
#endif
