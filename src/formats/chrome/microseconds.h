/* Every event has one or two times to read, so the usual forms have a quicker way of their own. */
#ifndef LAYUP_FORMATS_CHROME_MICROSECONDS_H
#define LAYUP_FORMATS_CHROME_MICROSECONDS_H
#include "layup/base/number.h"
#include "layup/base/scan.h"

/* The same as parse_scaled(text, 3, ns), but 8 bytes after the text must be readable. */
static inline bool parse_microseconds(struct text text, int64_t *ns)
{
    uint64_t faults = 0;
    uint64_t fraction = 0;
    uint64_t whole = 0;
    size_t digits = text.size;
    if (digits > 4 && text.data[digits - 4] == '.') {
        fraction = digits_value(text.data + digits - 3, 3, &faults);
        digits -= 4;
    }
    if (digits >= 1 && digits <= 8)
        whole = digits_value(text.data, digits, &faults);
    else if (digits > 8 && digits <= 16)
        whole = digits_value(text.data, digits - 8, &faults) * 100000000 +
                digits_value(text.data + digits - 8, 8, &faults);
    else
        faults = 1;

    if (faults || whole >= TIME_LIMIT / 1000)
        return parse_scaled(text, 3, ns);
    *ns = (int64_t)(whole * 1000 + fraction);
    return true;
}
#endif
