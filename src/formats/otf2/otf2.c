#include "layup/formats/format.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)head, (void)options;
    return LIKE_NOT;
}

const struct format otf2_format = {.name = "otf2", .title = "OTF2", .recognise = recognise};
