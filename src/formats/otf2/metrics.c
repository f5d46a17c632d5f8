/* Metrics become counters. */
#include "location.h"

#ifdef LAYUP_HAVE_OTF2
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

static uint32_t make_counter(const struct location *location, const struct entry *metric,
                             const struct entry *member)
{
    bool is_instance = metric->metric.class_id != metric->id;
    struct text unit = string_of(location->definitions, member->member.unit);
    struct text scope = is_instance ? scope_name(location, metric) : TEXT("");
    struct buffer name = {0};
    buffer_add_text(&name, string_of(location->definitions, member->name));
    if (unit.size && !text_is(unit, "#"))
        buffer_printf(&name, " (%.*s)", TEXT_ARGS(unit));
    if (scope.size)
        buffer_printf(&name, " on %.*s", TEXT_ARGS(scope));
    uint32_t counter = sink_counter(location->sink, location->row.process,
                                    is_instance ? NO_ID : location->row.thread, buffer_text(&name));
    buffer_free(&name);
    return counter;
}

static double number_in(OTF2_Type type, OTF2_MetricValue value)
{
    if (type == OTF2_TYPE_DOUBLE)
        return value.floating_point;
    return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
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
        uint32_t counter = map_get(&location->counters, key);
        if (counter == NO_ID) {
            counter = make_counter(location, metric, member);
            map_put(&location->counters, key, counter);
        }
        sink_sample(location->sink, counter, location->now,
                    number_in(types[i], values[i]) * member->member.scale);
    }
    return OTF2_CALLBACK_SUCCESS;
}

void metrics_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
}

void metrics_finish(struct location *location)
{
    map_free(&location->counters);
}
#endif
