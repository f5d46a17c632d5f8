/* Decides which of the listed files make up the trace. */
#ifndef LAYUP_IMPORT_SURVEY_H
#define LAYUP_IMPORT_SURVEY_H
#include "inputs.h"
#include "memo.h"

/* Sets each file's verdict. Then it leaves out, with a warning, a folder's files that are no
 * traces and layup's own outputs beside a trace; and it leaves out copies. If there is no trace at
 * all, every file stays, so that the import can say what is wrong.
 *
 * It opens each file that the memo does not know, but a lone file is presumed to be a trace. With
 * `presumes`, so is any file whose name differs only in digits from that of an earlier trace. */
bool survey(const struct import_request *request, struct inputs *inputs, struct memo *memo,
            bool presumes, struct error *err);

/* Before an import: opens the files that were presumed, and leaves out those that are no traces
 * after all. */
bool survey_confirm(const struct import_request *request, struct inputs *inputs, struct error *err);
#endif
