/* Finds the files that would count twice: one file under two names, and a file beside itself
 * packed or converted. */
#ifndef LAYUP_IMPORT_COPIES_H
#define LAYUP_IMPORT_COPIES_H
#include "inputs.h"
#include "memo.h"

/* Of a file's names it keeps the first that is no symbolic link. */
bool copies_drop_links(struct inputs *inputs, struct error *err);

/* Of the traces X, X.gz and X.zst it keeps the longest, since packing or unpacking may have been
 * cut short. Fails if they differ otherwise. It reads them, unless the memo knows the answer. */
bool copies_drop_packed(struct inputs *inputs, struct memo *memo, const atomic_bool *cancel,
                        struct error *err);

/* Drops the JSON that JAX makes from HOST.xplane.pb, if that is among the files: the JSON has only
 * the first million events. */
void copies_drop_conversions(struct inputs *inputs);
#endif
