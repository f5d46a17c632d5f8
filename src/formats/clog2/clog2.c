#include "layup/formats/format.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)head, (void)options;
    return LIKE_NOT;
}

const struct format clog2_format = {.name = "clog2", .title = "CLOG2", .recognise = recognise};
