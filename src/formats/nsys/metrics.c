/* The samples of `nsys profile --gpu-metrics-devices` become counters. */
#include "export.h"

#include <inttypes.h>

enum { GPU_BITS = 0xff, PID_BITS = 0xffffff };

/* Metrics number the machine's GPUs, and events those that their process can see. */
static void take_device(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    for (size_t i = 0; i < export->devices.count && !is_null_at(row, 2); i++) {
        struct used_device *device = &export->devices.items[i];
        if ((int64_t)(process_key(device->global_pid) & PID_BITS) == integer_at(row, 0) &&
            device->number == integer_at(row, 1))
            device->in_machine = integer_at(row, 2);
    }
}

static uint64_t metric_key(sqlite3_stmt *row)
{
    return hash_number((uint64_t)integer_at(row, 0), hash_number((uint64_t)integer_at(row, 1), 0));
}

/* A GPU's counters go to the first process that uses it. */
static void take_metric(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    int64_t gpu = integer_at(row, 0) & GPU_BITS;
    const struct used_device *user = NULL;
    for (size_t i = 0; !user && i < export->devices.count; i++)
        user = export->devices.items[i].in_machine == gpu ? &export->devices.items[i] : NULL;
    struct text metric = database_text(row, 2);
    struct buffer name = {0};
    buffer_printf(&name, "%sGPU %" PRId64 " %.*s", user || !export->devices.count ? "" : "other ",
                  user ? user->number : gpu, TEXT_ARGS(metric));
    uint32_t process = user ? user->process : export->first_process;
    uint32_t counter = sink_counter(export->sink, process, NO_ID, buffer_text(&name));
    buffer_free(&name);
    if (counter != NO_ID)
        map_put(&export->counters, metric_key(row), counter);
    if (text_ends(metric, "Clock Frequency [MHz]"))
        map_put(&export->clock_counters, metric_key(row), 0);
}

static void take_sample(struct export *export, sqlite3_stmt *row, const struct table_scan *scan)
{
    (void)scan;
    uint64_t key = metric_key(row);
    uint32_t counter = map_get(&export->counters, key);
    if (counter == NO_ID || is_null_at(row, 2) || is_null_at(row, 3)) {
        sink_warn(export->sink, AT_NOWHERE, 0,
                  "skipped a GPU metric's sample that lacks its name, time or value");
        return;
    }
    /* Whatever its name says, a frequency is in Hz, in 32 bits that were written as signed. */
    bool is_clock = map_get(&export->clock_counters, key) != NO_ID;
    sink_sample(export->sink, counter, integer_at(row, 2),
                is_clock ? (uint32_t)integer_at(row, 3) / 1e6 : sqlite3_column_double(row, 3));
}

void read_metrics(struct export *export)
{
    static const struct table_scan scans[] = {
        {"TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", NULL, take_device, NULL},
        {"TARGET_INFO_GPU_METRICS", "typeId metricId metricName", NULL, take_metric, NULL},
        {"GPU_METRICS", "typeId metricId timestamp value", NULL, take_sample, NULL},
    };
    for (size_t i = 0; export->processes.count && i < COUNT_OF(scans); i++)
        export_scan(export, &scans[i]);
}
