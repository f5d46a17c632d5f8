/* Reads the "layup" member, in which layup's export keeps what the format has no place for. */
#ifndef LAYUP_FORMATS_CHROME_EXPORTED_H
#define LAYUP_FORMATS_CHROME_EXPORTED_H
#include "json.h"
#include "layup/trace/sink.h"

/* Returns the cpu and flags of an interval or instant, and sets its typed fields. Removes the copy
 * of the cpu that the export put first among the attributes for other viewers. */
struct kind exported_read_event(const struct json *json, struct span member, struct detail *detail);

/* Sets the type, typed fields and delays of an arrow's end. */
void exported_read_arrow(const struct json *json, struct span member, struct text category,
                         struct arrow_end *end);
#endif
