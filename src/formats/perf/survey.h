/* What the start of `perf script`'s output tells about all of it. */
#ifndef LAYUP_FORMATS_PERF_SURVEY_H
#define LAYUP_FORMATS_PERF_SURVEY_H
#include "layup/base/buffer.h"
#include "layup/formats/format.h"
#include "line.h"

/* Of several events, each samples the same time, so one is used. */
struct sampling {
    enum event_sort sort;
    struct buffer event; /* its plain name; the caller frees it */
    int64_t period;      /* nanoseconds, for samples that do not give theirs */
};

enum likeness perf_recognise(struct text head, const struct read_options *options);

/* It consumes no input. Fails if the file's samples make no timeline. */
bool perf_survey(struct input *input, struct sink *sink, struct sampling *sampling,
                 struct error *err);
#endif
