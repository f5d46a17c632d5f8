#include "../finders.h"

bool find_device_trouble(const struct inquiry *inquiry, const struct classes *classes,
                         struct findings *findings, struct error *err)
{
    (void)inquiry, (void)classes, (void)findings, (void)err;
    return true;
}
