#include "copy_times.h"

#include "layup/trace/attributes.h"

struct gathering {
    const struct devices *devices;
    struct store_reader *reader;
    struct copy_times *times;
    struct buffer name;
};

static bool add_work(void *context, const struct work *work, struct error *err)
{
    struct gathering *gathering = context;
    const struct trace *trace = gathering->devices->trace;
    struct copy_times *times = gathering->times;
    struct detail detail = {0};
    if (!(gathering->devices->classes->of_kind[work->kind] & CLASS_MEMORY))
        return true;
    if (work->detail && !store_detail(gathering->reader, work->stream, work->detail, &detail, err))
        return false;
    uint32_t state = trace_state_of(trace, work->kind);
    struct text from = attributes_find(detail.attributes, "source");
    struct text to = attributes_find(detail.attributes, "destination");
    buffer_clear(&gathering->name);
    buffer_add_string(&gathering->name, trace->states[state].name);
    if (from.size && to.size)
        buffer_printf(&gathering->name, " (%.*s -> %.*s)", TEXT_ARGS(from), TEXT_ARGS(to));
    uint32_t row = names_add(&times->names, buffer_text(&gathering->name));
    if (row == times->items.count)
        ARRAY_PUSH(&times->items, (struct copy_time){.name = times->names.texts.items[row].data});

    struct copy_time *copy = &times->items.items[row];
    int64_t length = range_length(work->time), bytes;
    if (copy->calls++ == 0 || length > range_length(copy->longest.time))
        copy->longest = (struct label){"", state, work->stream, work->time};
    copy->time = sum_add(copy->time, length);
    if (detail_bytes(&detail, &bytes)) {
        copy->bytes = sum_add(copy->bytes, bytes);
        copy->measured = sum_add(copy->measured, length);
    }
    return true;
}

static int compare_most_time_first(const void *a, const void *b)
{
    const struct copy_time *x = a, *y = b;
    return x->time != y->time ? COMPARE(y->time, x->time) : strcmp(x->name, y->name);
}

bool copy_times_compute(struct copy_times *times, const struct devices *devices,
                        const struct device *first, size_t count, struct error *err)
{
    *times = (struct copy_times){0};
    struct gathering gathering = {
        devices, store_take_reader(devices->request->store, devices->request->cancel),
        .times = times};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = device_walk(devices, &first[i], WALK_WINDOW, gathering.reader, add_work, &gathering,
                         err);
    store_give_back(gathering.reader);
    buffer_free(&gathering.name);
    ARRAY_SORT(&times->items, compare_most_time_first);
    return ok;
}

void copy_times_free(struct copy_times *times)
{
    names_free(&times->names);
    free(times->items.items);
}
