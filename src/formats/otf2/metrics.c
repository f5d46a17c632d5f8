/* Metrics become counters: a count as its rate, and any other as its value. */
#include "location.h"

#ifdef LAYUP_HAVE_OTF2
enum { PROBE_READINGS = 1024 };

struct metric_reading {
    int64_t time;
    long double value; /* unscaled; a double would lose the last digits of a large count */
};

/* One member of one metric on this location. */
struct metric_series {
    const struct entry *metric, *member;
    ARRAY(struct metric_reading) probe; /* its first readings, until it has a counter */
    uint32_t counter;
    bool is_rate, has_latest;
    struct metric_reading latest;
    long double count; /* not yet written, since no time has passed */
};

/* What an instance measures, where that is not plain from its process. */
static struct text scope_name(const struct location *location, const struct entry *instance)
{
    const struct definitions *definitions = location->definitions;
    uint64_t scope = instance->metric.scope;
    if (instance->metric.scope_type == OTF2_SCOPE_LOCATION)
        return name_of(definitions, LOCATIONS, scope);
    if (instance->metric.scope_type == OTF2_SCOPE_LOCATION_GROUP) {
        const struct entry *own = definition_of(definitions, LOCATIONS, location->row.location);
        return own && own->location.group == scope ? TEXT("")
                                                   : name_of(definitions, LOCATION_GROUPS, scope);
    }
    if (instance->metric.scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE)
        return name_of(definitions, TREE_NODES, scope);
    return TEXT("");
}

static bool is_instance(const struct entry *metric)
{
    return metric->metric.class_id != metric->id;
}

static uint32_t make_counter(const struct location *location, const struct metric_series *series)
{
    const struct entry *metric = series->metric;
    struct text unit = string_of(location->definitions, series->member->member.unit);
    struct text scope = is_instance(metric) ? scope_name(location, metric) : TEXT("");
    const char *per_second = series->is_rate ? "/s" : "";
    struct buffer name = {0};
    buffer_add_text(&name, string_of(location->definitions, series->member->name));
    if (unit.size && !text_is(unit, "#"))
        buffer_printf(&name, " (%.*s%s)", TEXT_ARGS(unit), per_second);
    else
        buffer_add_string(&name, per_second);
    if (scope.size)
        buffer_printf(&name, " on %.*s", TEXT_ARGS(scope));
    uint32_t counter =
        sink_counter(location->sink, location->row.process,
                     is_instance(metric) ? NO_ID : location->row.thread, buffer_text(&name));
    buffer_free(&name);
    return counter;
}

static unsigned timing_of(const struct metric_series *series)
{
    return series->member->member.mode & OTF2_METRIC_TIMING_MASK;
}

/* Plugins call all that they read accumulated, watts and hertz too. A running total hardly ever
 * falls, and one that a plugin polls is seen to rise. */
static bool is_count(const struct metric_series *series)
{
    if ((series->member->member.mode & OTF2_METRIC_VALUE_MASK) != OTF2_METRIC_VALUE_ACCUMULATED ||
        series->probe.count < 2)
        return false;
    if (timing_of(series) == OTF2_METRIC_TIMING_LAST ||
        timing_of(series) == OTF2_METRIC_TIMING_NEXT)
        return true;
    const struct metric_reading *readings = series->probe.items;
    size_t rises = 0, falls = 0;
    for (size_t i = 1; i < series->probe.count; i++) {
        rises += readings[i].value > readings[i - 1].value;
        falls += readings[i].value < readings[i - 1].value;
    }
    return falls * 50 <= rises &&
           (!is_instance(series->metric) || rises * 10 >= series->probe.count);
}

static void write_sample(struct location *location, const struct metric_series *series,
                         int64_t time, long double value)
{
    sink_sample(location->sink, series->counter, time,
                (double)value * series->member->member.scale);
}

/* What was counted between the latest reading and this one. */
static long double count_until(struct location *location, const struct metric_series *series,
                               struct metric_reading now)
{
    if (timing_of(series) == OTF2_METRIC_TIMING_LAST)
        return now.value;
    if (timing_of(series) == OTF2_METRIC_TIMING_NEXT)
        return series->latest.value;
    if (now.value < series->latest.value)
        sink_warn(location->sink, AT_NOWHERE, 0,
                  "an accumulated metric fell, as after a reset; its rate is 0 there");
    return MAX(now.value - series->latest.value, 0);
}

/* A sample holds from its time on, so what is about the past goes to the reading before. */
static void follow_reading(struct location *location, struct metric_series *series,
                           struct metric_reading now)
{
    int64_t before = series->latest.time;
    if (!series->is_rate && timing_of(series) != OTF2_METRIC_TIMING_LAST) {
        write_sample(location, series, now.time, now.value);
    } else if (series->has_latest && !series->is_rate) {
        write_sample(location, series, before, now.value);
    } else if (series->has_latest) {
        series->count += count_until(location, series, now);
        if (now.time > before) {
            write_sample(location, series, before,
                         series->count * NS_PER_SECOND / (long double)(now.time - before));
            series->count = 0;
        }
    }
    series->latest = now;
    series->has_latest = true;
}

static void end_probe(struct location *location, struct metric_series *series)
{
    series->is_rate = is_count(series);
    series->counter = make_counter(location, series);
    for (size_t i = 0; i < series->probe.count; i++)
        follow_reading(location, series, series->probe.items[i]);
    free(series->probe.items);
    series->probe.items = NULL;
}

static void take_reading(struct location *location, struct metric_series *series, OTF2_Type type,
                         OTF2_MetricValue value)
{
    struct metric_reading now = {location->now, type == OTF2_TYPE_DOUBLE ? value.floating_point
                                                : type == OTF2_TYPE_INT64
                                                    ? (long double)value.signed_int
                                                    : (long double)value.unsigned_int};
    if (series->has_latest) {
        follow_reading(location, series, now);
        return;
    }
    ARRAY_PUSH(&series->probe, now);
    if (series->probe.count == PROBE_READINGS)
        end_probe(location, series);
}

static OTF2_CallbackCode on_metric(EVENT_PARAMETERS, OTF2_MetricRef metric_id, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct location *location = data;
    const struct definitions *definitions = location->definitions;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    const struct entry *metric = definition_of(definitions, METRICS, metric_id);
    const struct entry *class =
        metric ? definition_of(definitions, METRICS, metric->metric.class_id) : NULL;

    for (uint32_t i = 0; i < count; i++) {
        const struct entry *member = NULL;
        if (class && i < class->metric.members.count)
            member = definition_of(definitions, METRIC_MEMBERS, class->metric.members.ids[i]);
        if (!member) {
            sink_warn(location->sink, AT_NOWHERE, 0, "skipped a metric that is not defined");
            continue;
        }
        uint64_t key = (uint64_t)metric_id << 8 | i;
        uint32_t place = map_get(&location->series_places, key);
        if (place == NO_ID) {
            place = (uint32_t)location->series.count;
            map_put(&location->series_places, key, place);
            ARRAY_PUSH(&location->series, (struct metric_series){metric, .member = member});
        }
        take_reading(location, &location->series.items[place], types[i], values[i]);
    }
    return OTF2_CALLBACK_SUCCESS;
}

void metrics_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}

void metrics_finish(struct location *location)
{
    for (size_t i = 0; i < location->series.count; i++) {
        struct metric_series *series = &location->series.items[i];
        if (!series->has_latest)
            end_probe(location, series);
        if (series->is_rate || timing_of(series) == OTF2_METRIC_TIMING_LAST)
            write_sample(location, series, series->latest.time,
                         series->is_rate ? 0 : series->latest.value);
    }
    free(location->series.items);
    map_free(&location->series_places);
}
#endif
