/* Files that layup knows but does not read. */
#ifndef LAYUP_FORMATS_FOREIGN_H
#define LAYUP_FORMATS_FOREIGN_H
#include "layup/base/error.h"
#include "layup/base/text.h"

/* If the head is of such a file, says in `err` what it is and how to convert the file at `path`. */
bool foreign_explain(struct text head, const char *path, struct error *err);

bool is_sqlite(struct text head);
bool is_layup_store(struct text head);
#endif
