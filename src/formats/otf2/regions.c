/* Enter and Leave become intervals, with attributes and parameters. */
#include "location.h"

#ifdef LAYUP_HAVE_OTF2
#include "layup/trace/attributes.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const paradigm_names[] = {
    [OTF2_PARADIGM_USER] = "user",           [OTF2_PARADIGM_COMPILER] = "compiler",
    [OTF2_PARADIGM_OPENMP] = "OpenMP",       [OTF2_PARADIGM_MPI] = "MPI",
    [OTF2_PARADIGM_CUDA] = "CUDA",           [OTF2_PARADIGM_MEASUREMENT_SYSTEM] = "measurement",
    [OTF2_PARADIGM_PTHREAD] = "pthread",     [OTF2_PARADIGM_HMPP] = "HMPP",
    [OTF2_PARADIGM_OMPSS] = "OmpSs",         [OTF2_PARADIGM_HARDWARE] = "hardware",
    [OTF2_PARADIGM_GASPI] = "GASPI",         [OTF2_PARADIGM_UPC] = "UPC",
    [OTF2_PARADIGM_SHMEM] = "SHMEM",         [OTF2_PARADIGM_WINTHREAD] = "Windows threads",
    [OTF2_PARADIGM_QTTHREAD] = "Qt threads", [OTF2_PARADIGM_ACETHREAD] = "ACE threads",
    [OTF2_PARADIGM_TBBTHREAD] = "TBB",       [OTF2_PARADIGM_OPENACC] = "OpenACC",
    [OTF2_PARADIGM_OPENCL] = "OpenCL",       [OTF2_PARADIGM_MTAPI] = "MTAPI",
    [OTF2_PARADIGM_SAMPLING] = "sampling",   [OTF2_PARADIGM_HIP] = "HIP",
    [OTF2_PARADIGM_KOKKOS] = "Kokkos",
};

static uint32_t kind_of(struct location *location, OTF2_RegionRef id)
{
    uint32_t kind = map_get(&location->kinds, id);
    if (kind != NO_ID)
        return kind;

    const struct entry *region = definition_of(location->definitions, REGIONS, id);
    struct text name = name_of(location->definitions, REGIONS, id);
    struct short_text number;
    if (!name.size) {
        sink_warn(location->sink, AT_NOWHERE, 0, "a region has no name, and goes by its number");
        snprintf(number.text, sizeof number.text, "region %" PRIu32, id);
        name = text_of(number.text);
    }
    bool has_category = region && region->paradigm < COUNT_OF(paradigm_names);
    struct text category = text_of(has_category ? paradigm_names[region->paradigm] : NULL);
    kind = sink_named_kind(location->sink, name, category, NO_CPU);
    map_put(&location->kinds, id, kind);
    return kind;
}

static void add_unsigned(struct buffer *members, struct text name, uint64_t value)
{
    struct short_text digits;
    if (value <= INT64_MAX) {
        attributes_add_integer(members, name, (int64_t)value);
        return;
    }
    snprintf(digits.text, sizeof digits.text, "%" PRIu64, value);
    attributes_add_text(members, name, text_of(digits.text));
}

/* References to definitions other than strings and regions are left out. */
static void add_value(const struct definitions *definitions, struct buffer *members,
                      struct text name, OTF2_Type type, OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        add_unsigned(members, name, value.uint8);
        break;
    case OTF2_TYPE_UINT16:
        add_unsigned(members, name, value.uint16);
        break;
    case OTF2_TYPE_UINT32:
        add_unsigned(members, name, value.uint32);
        break;
    case OTF2_TYPE_UINT64:
        add_unsigned(members, name, value.uint64);
        break;
    case OTF2_TYPE_INT8:
        attributes_add_integer(members, name, value.int8);
        break;
    case OTF2_TYPE_INT16:
        attributes_add_integer(members, name, value.int16);
        break;
    case OTF2_TYPE_INT32:
        attributes_add_integer(members, name, value.int32);
        break;
    case OTF2_TYPE_INT64:
        attributes_add_integer(members, name, value.int64);
        break;
    case OTF2_TYPE_FLOAT:
        attributes_add_real(members, name, (double)value.float32);
        break;
    case OTF2_TYPE_DOUBLE:
        attributes_add_real(members, name, value.float64);
        break;
    case OTF2_TYPE_STRING:
        attributes_add_text(members, name, string_of(definitions, value.stringRef));
        break;
    case OTF2_TYPE_REGION:
        attributes_add_text(members, name, name_of(definitions, REGIONS, value.regionRef));
        break;
    default:
        break;
    }
}

static void add_list(const struct definitions *definitions, struct open_region *open,
                     const OTF2_AttributeList *list)
{
    uint32_t count = list ? OTF2_AttributeList_GetNumberOfElements(list) : 0;
    for (uint32_t i = 0; i < count; i++) {
        OTF2_AttributeRef id;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(list, i, &id, &type, &value) == OTF2_SUCCESS)
            add_value(definitions, &open->attributes, name_of(definitions, ATTRIBUTES, id), type,
                      value);
    }
}

static const struct detail *detail_of(struct location *location, struct open_region *open)
{
    open->detail.present &= ~open->mixed;
    open->detail.attributes = (struct text){open->attributes.data, open->attributes.size};
    return &open->detail;
}

void regions_write(struct location *location, size_t index, uint32_t kind)
{
    struct open_region *open = &location->open.items[index];
    sink_nested_interval(
        location->sink, location->row.thread, kind, (struct range){open->begin, location->now},
        index + (location->is_in_task ? RESUMED_DEPTH : 0), detail_of(location, open));
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    struct location *location = data;
    if (!location_advance(location, tick) || location->depth == DEPTH_LIMIT)
        return OTF2_CALLBACK_INTERRUPT;
    if (location->run.is_complete)
        tasks_suspend(location);
    if (location->depth == location->open.count)
        ARRAY_PUSH(&location->open, (struct open_region){0});
    struct open_region *open = &location->open.items[location->depth++];
    open->region = region;
    open->kind = kind_of(location, region);
    open->begin = location->now;
    open->detail.present = open->mixed = 0;
    open->attributes.size = 0;
    add_list(location->definitions, open, list);
    return OTF2_CALLBACK_SUCCESS;
}

/* EZTrace does not always leave the innermost region first. */
static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef region)
{
    struct location *location = data;
    if (!location_advance(location, tick))
        return OTF2_CALLBACK_INTERRUPT;
    size_t depth = location->depth;
    if (location->run.is_complete && depth > 0 && depth == location->run.depth &&
        location->open.items[depth - 1].region == region)
        tasks_suspend(location);
    size_t lowest = location->run.depth; /* a task leaves only its own regions */
    while (depth > lowest && location->open.items[depth - 1].region != region)
        depth--;
    /* Leaves that keep searching a deep stack are damage, and would take hours. */
    enum { SEARCH_PER_EVENT = 100, SEARCH_AT_FIRST = 100 * DEPTH_LIMIT };
    location->searched += location->depth - depth;
    if (location->searched > SEARCH_AT_FIRST + SEARCH_PER_EVENT * position)
        return OTF2_CALLBACK_INTERRUPT;
    if (depth == lowest && location->is_in_task) {
        tasks_leave_earlier(location, kind_of(location, region));
        return OTF2_CALLBACK_SUCCESS;
    }
    if (depth == 0) {
        sink_warn(location->sink, AT_NOWHERE, 0, "dropped a Leave that had no Enter");
        return OTF2_CALLBACK_SUCCESS;
    }
    struct open_region *open = &location->open.items[depth - 1];
    add_list(location->definitions, open, list);
    regions_write(location, depth - 1, open->kind);
    if (depth < location->depth) {
        struct open_region spare = *open;
        memmove(open, open + 1, (location->depth - depth) * sizeof *open);
        open[location->depth - depth] = spare;
    }
    location->depth--;
    return OTF2_CALLBACK_SUCCESS;
}

/* The recorder's own pause. As an interval it is taken out of the time of the region around it. */
static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop)
{
    struct location *location = data;
    struct range time;
    if (!ticks_to_time(location->definitions, tick, &time.from) ||
        !ticks_to_time(location->definitions, stop, &time.to))
        return OTF2_CALLBACK_INTERRUPT;
    struct sink *sink = location->sink;
    sink_warn(sink, AT_NOWHERE, 0,
              "the recorder stopped the program to flush its buffer; give it more memory "
              "(SCOREP_TOTAL_MEMORY)");
    sink_nested_interval(
        sink, location->row.thread,
        sink_named_kind(sink, TEXT("trace buffer flush"), TEXT("measurement"), NO_CPU), time,
        DEPTH_LIMIT, NULL);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_RegionRef region_of(const struct location *location, OTF2_CallingContextRef id)
{
    const struct entry *context = definition_of(location->definitions, CALLING_CONTEXTS, id);
    return context ? context->region : OTF2_UNDEFINED_REGION;
}

static OTF2_CallbackCode on_context_enter(EVENT_PARAMETERS, OTF2_CallingContextRef context,
                                          uint32_t distance)
{
    return on_enter(id, tick, position, data, list, region_of(data, context));
}

static OTF2_CallbackCode on_context_leave(EVENT_PARAMETERS, OTF2_CallingContextRef context)
{
    return on_leave(id, tick, position, data, list, region_of(data, context));
}

static OTF2_CallbackCode add_parameter(struct location *location, OTF2_ParameterRef id,
                                       OTF2_Type type, OTF2_AttributeValue value)
{
    struct open_region *open = location_innermost(location);
    if (open && open->attributes.size <= ATTRIBUTES_LIMIT)
        add_value(location->definitions, &open->attributes,
                  name_of(location->definitions, PARAMETERS, id), type, value);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(EVENT_PARAMETERS, OTF2_ParameterRef parameter,
                                   OTF2_StringRef value)
{
    return add_parameter(data, parameter, OTF2_TYPE_STRING,
                         (OTF2_AttributeValue){.stringRef = value});
}

static OTF2_CallbackCode on_signed(EVENT_PARAMETERS, OTF2_ParameterRef parameter, int64_t value)
{
    return add_parameter(data, parameter, OTF2_TYPE_INT64, (OTF2_AttributeValue){.int64 = value});
}

static OTF2_CallbackCode on_unsigned(EVENT_PARAMETERS, OTF2_ParameterRef parameter, uint64_t value)
{
    return add_parameter(data, parameter, OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = value});
}

void regions_listen(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetParameterStringCallback(callbacks, on_string);
    OTF2_EvtReaderCallbacks_SetParameterIntCallback(callbacks, on_signed);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(callbacks, on_unsigned);
}

/* What is open is left to the sink, which learns the last timestamp of all locations. */
void regions_finish(struct location *location)
{
    for (size_t i = 0; i < location->open.count; i++) {
        struct open_region *open = &location->open.items[i];
        if (i < location->depth)
            sink_begin(location->sink, location->row.thread, open->kind, open->begin, 0,
                       detail_of(location, open));
        buffer_free(&open->attributes);
    }
    free(location->open.items);
    map_free(&location->kinds);
}
#endif
