#include "../finders.h"

bool find_finish_skew(const struct inquiry *inquiry, const struct classes *classes,
                      struct findings *findings, struct error *err)
{
    (void)inquiry, (void)classes, (void)findings, (void)err;
    return true;
}
