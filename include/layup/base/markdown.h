/* Names in Markdown. */
#ifndef LAYUP_BASE_MARKDOWN_H
#define LAYUP_BASE_MARKDOWN_H
#include "layup/base/buffer.h"

/* Within a line or a table's cell: never markup, a new cell or a control character. */
void markdown_add_text(struct buffer *out, struct text text);
#endif
