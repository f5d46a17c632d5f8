/* Names as cells of a CSV file: never a formula in a spreadsheet or a command to a terminal. A
 * control character becomes a space; all else is the same when read back. An apostrophe goes before
 * a name that begins like a formula or with a space, and after one that ends in a space, which
 * readers would drop. A name's own apostrophes there get one more. */
#ifndef LAYUP_BASE_CSV_CELL_H
#define LAYUP_BASE_CSV_CELL_H
#include "layup/base/buffer.h"

void csv_add_cell(struct buffer *out, struct text name); /* quoted where needed */
struct text csv_name_in(struct text cell);               /* the cell is without its quotes */
#endif
