/* Each device's compute, exposed communication and idle time, and its gaps by cause. */
#include "analysis/device/device_use.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"
#include "layup/analysis/state_label.h"

enum { HOST_STATE_LIMIT = 20 };

static size_t count_used(const struct device_uses *uses)
{
    size_t count = 0;
    for (size_t i = 0; i < uses->devices->all.count; i++)
        count += uses->of_device[i].stream != NO_ID;
    return count;
}

/* A row for each device that has work. */
static struct table *device_table(const struct device_uses *uses, const char *title,
                                  const char *const *columns,
                                  void (*fill)(struct value *cells, const struct device_use *use),
                                  struct error *err)
{
    struct table *table = report_table(title, count_used(uses), columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0, row = 0; i < uses->devices->all.count; i++) {
        const struct device_use *use = &uses->of_device[i];
        if (use->stream == NO_ID)
            continue;
        table->rows[row] = device_evidence(use);
        table->rows[row].text = device_name(uses->devices->trace, use->stream, &table->arena);
        fill(table_at(table, row++, 0), use);
    }
    return table;
}

static void fill_breakdown(struct value *cells, const struct device_use *use)
{
    cells[0] = time_value(use->compute);
    cells[1] = time_value(device_exposed(use));
    cells[2] = time_value(use->busy - use->compute_or_communication);
    cells[3] = time_value(device_idle(use));
    cells[4] = share_value((double)use->busy, (double)device_time(use));
    cells[5] =
        share_value((double)(use->communication - device_exposed(use)), (double)use->communication);
}

static struct table *breakdown_table(const struct device_uses *uses, struct error *err)
{
    static const char *const columns[] = {"compute", "exposed", "memory", "idle",
                                          "busy",    "overlap", NULL};
    struct table *table = device_table(uses, "device", columns, fill_breakdown, err);
    if (!table)
        return NULL;
    table_add_note(table, "The four times add up to the part of the window between the device's "
                          "first work and its last, less any time between a profiler's cycles.");
    table_add_note(table, "exposed: communication without compute. memory: copies and fills "
                          "without either. overlap: the share of communication hidden by compute; "
                          "n/a without communication.");
    return table;
}

static const char *const gap_columns[] = {"host", "kernel", "other", "unknown", NULL};

static void fill_gaps(struct value *cells, const struct gaps *gaps)
{
    for (size_t cause = 0; cause < GAP_CAUSE_COUNT; cause++)
        cells[cause] = time_value(gaps->time[cause]);
}

static void fill_idle(struct value *cells, const struct device_use *use)
{
    fill_gaps(cells, &use->idle);
}

static struct table *idle_table(const struct device_uses *uses, struct error *err)
{
    struct table *table = device_table(uses, "device/idle", gap_columns, fill_idle, err);
    if (!table)
        return NULL;
    table_add_note(
        table,
        "The idle time, by cause. host: until the next work's launch call ended. kernel: the rest "
        "of the gap, if under 30 us. other: the rest, if longer. unknown: no launch is recorded.");
    return table;
}

static int compare_longest_first(const void *a, const void *b)
{
    const struct idle_gap *x = a, *y = b;
    int order = COMPARE(range_length(y->time), range_length(x->time));
    order = order ? order : COMPARE(x->time.from, y->time.from);
    return order ? order : COMPARE(x->stream, y->stream);
}

static bool fill_gap(const struct devices *devices, struct table *table, size_t row,
                     struct idle_gap *gap, struct error *err)
{
    const struct trace *trace = devices->trace;
    table->rows[row] = (struct label){arena_printf(&table->arena, "%s at %s",
                                                   device_name(trace, gap->stream, &table->arena),
                                                   format_duration(gap->time.from).text),
                                      NO_ID, gap->stream, gap->time};
    struct value *cells = table_at(table, row, 0);
    cells[0] = time_value(range_length(gap->time));
    cells[1] = text_value(table, gap_columns[gap->cause]);
    cells[3] =
        text_value(table, state_label(trace, trace_state_of(trace, gap->kind), &table->arena));
    host_state_list states = {0};
    struct device_use alone = {.host_waits = {&gap->wait, 1, 1}};
    bool ok = gap->cause != GAP_HOST || device_host_states(devices, &alone, 1, &states, err);
    if (states.count && states.items->state != NO_ID)
        cells[2] = text_value(table, state_label(trace, states.items->state, &table->arena));
    free(states.items);
    return ok;
}

static bool add_longest_gaps(const struct device_uses *uses, table_list *tables, struct error *err)
{
    static const char *const columns[] = {"length", "cause", "host in", "next work", NULL};
    ARRAY(struct idle_gap) gaps = {0};
    for (size_t i = 0; i < uses->devices->all.count; i++)
        for (size_t k = 0;
             k < LONGEST_GAP_COUNT && range_length(uses->of_device[i].longest_gaps[k].time); k++)
            ARRAY_PUSH(&gaps, uses->of_device[i].longest_gaps[k]);
    if (gaps.count == 0)
        return true;
    ARRAY_SORT(&gaps, compare_longest_first);
    struct table *table =
        report_table("device/gaps", MIN(gaps.count, LONGEST_GAP_COUNT), columns, err);
    bool ok = table_list_add(tables, table);
    for (size_t i = 0; ok && i < table->row_count; i++)
        ok = fill_gap(uses->devices, table, i, &gaps.items[i], err);
    if (ok)
        table_add_note(table,
                       "The longest stretches in which a device had no work, with the cause of "
                       "most of each, and the state that held the host longest.");
    free(gaps.items);
    return ok;
}

static struct table *streams_table(const struct device_uses *uses, struct error *err)
{
    const struct devices *devices = uses->devices;
    size_t count = 0;
    for (size_t i = 0; i < devices->streams.count; i++)
        count += range_length(uses->of_stream[devices->streams.items[i]].longest) > 0;
    struct table *table = report_table("device/streams", count, gap_columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0, row = 0; i < devices->streams.count; i++) {
        uint32_t stream = devices->streams.items[i];
        const struct thread *thread = &devices->trace->threads[stream];
        const struct gaps *gaps = &uses->of_stream[stream];
        if (range_length(gaps->longest) == 0)
            continue;
        const char *name =
            arena_printf(&table->arena, "%s:%s%s%s", devices->trace->ranks[thread->rank].label,
                         thread->label, *thread->name ? " " : "", thread->name);
        table->rows[row] = (struct label){name, NO_ID, stream, gaps->longest};
        fill_gaps(table_at(table, row++, 0), gaps);
    }
    table_add_note(table, "Each stream's own gaps, in which other streams may be at work.");
    return table;
}

static struct table *host_table(const struct device_uses *uses, const host_state_list *states,
                                struct error *err)
{
    static const char *const columns[] = {"time", "share", NULL};
    const struct trace *trace = uses->devices->trace;
    double all = 0, examined = 0;
    for (size_t i = 0; i < uses->devices->all.count; i++) {
        const struct device_use *use = &uses->of_device[i];
        all += (double)use->idle.time[GAP_HOST];
        for (size_t k = 0; k < use->host_waits.count; k++)
            examined += (double)range_length(use->host_waits.items[k].time);
    }
    struct table *table =
        report_table("device/host", MIN(states->count, HOST_STATE_LIMIT), columns, err);
    if (!table)
        return NULL;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct host_state *host = &states->items[i];
        const char *name = host->state == NO_ID ? "(no state)" : trace->states[host->state].name;
        uint32_t thread = host->example.launcher;
        table->rows[i] =
            (struct label){arena_copy(&table->arena, text_of(name)), host->state,
                           thread < trace->thread_count ? thread : NO_ID, host->example.time};
        struct value *cells = table_at(table, i, 0);
        cells[0] = time_value(host->time);
        cells[1] = share_value((double)host->time, examined);
        cells[0].is_estimate = cells[1].is_estimate = examined < all;
    }
    table_add_note(table,
                   "The launching thread's innermost states while a device waited for it: "
                   "up to %d, most time first.",
                   HOST_STATE_LIMIT);
    if (examined < all)
        table_add_note(table,
                       "An estimate: only the longest waits count, which hold %.1f%% of "
                       "that time.",
                       100 * examined / all);
    return table;
}

static bool add_tables(const struct device_uses *uses, table_list *tables, struct error *err)
{
    const struct devices *devices = uses->devices;
    if (count_used(uses) == 0)
        return report_unavailable(tables, "device", why_no_device_work(devices), err);
    host_state_list states = {0};
    bool ok = table_list_add(tables, breakdown_table(uses, err)) &&
              table_list_add(tables, idle_table(uses, err)) &&
              device_host_states(devices, uses->of_device, devices->all.count, &states, err) &&
              (states.count == 0 || table_list_add(tables, host_table(uses, &states, err))) &&
              table_list_add(tables, streams_table(uses, err)) &&
              add_longest_gaps(uses, tables, err);
    free(states.items);
    return ok;
}

static bool compute(const struct analysis_request *request, table_list *tables, struct error *err)
{
    const struct classes *classes = analysis_classes(request, err);
    struct devices devices = {0};
    struct device_uses uses = {0};
    if (classes)
        devices_find(&devices, request, classes);
    bool ok = classes && device_uses_compute(&uses, &devices, true, err) &&
              add_tables(&uses, tables, err);
    device_uses_free(&uses);
    devices_free(&devices);
    return ok;
}

const struct report device_report = {"device",
                                     "each GPU's compute, exposed communication and idle time",
                                     compute, .applies = applies_to_devices};
