#include "layup/formats/format.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)head, (void)options;
    return LIKE_NOT;
}

const struct format slog2_format = {.name = "slog2", .title = "SLOG-2", .recognise = recognise};
