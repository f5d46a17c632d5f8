/* Names as cells of a CSV file: never a formula in a spreadsheet, yet the same when read back.
 * An apostrophe goes before a name that begins like a formula or with a blank, and after one that
 * ends in a blank, which readers would drop. A name's own apostrophes there get one more. */
#ifndef LAYUP_BASE_CSV_CELL_H
#define LAYUP_BASE_CSV_CELL_H
#include "layup/base/buffer.h"

void csv_add_cell(struct buffer *out, struct text name); /* quoted where needed */
struct text csv_name_in(struct text cell);               /* the cell is without its quotes */
#endif
