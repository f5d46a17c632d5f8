#include "layup/formats/format.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)head, (void)options;
    return LIKE_NOT;
}

const struct format nsys_format = {
    .name = "nsys", .title = "Nsight Systems SQLite", .recognise = recognise};
