#include "layup/formats/format.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)head, (void)options;
    return LIKE_NOT;
}

const struct format sched_format = {
    .name = "sched", .title = "scheduler text", .recognise = recognise};
