/* Every event has one or two times to read, so the usual forms have a quicker way of their own. */
#ifndef LAYUP_FORMATS_CHROME_MICROSECONDS_H
#define LAYUP_FORMATS_CHROME_MICROSECONDS_H
#include "layup/base/number.h"
#include "layup/base/scan.h"

/* The value of 1 to 8 digits, without a branch. Sets bits in `faults` if they are not all digits.
 * Neighbours are merged into pairs, those into fours, and those into one. */
static inline uint64_t digits_value(const char *digits, size_t count, uint64_t *faults)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t values = (load_word(digits) ^ each * '0') << 8 * (8 - count);
    *faults |= (values | (values + each * (0x7f - 9))) & each * 0x80;
    values = (values * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    values = (values * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return values * (1 + (UINT64_C(10000) << 32)) >> 32;
}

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
