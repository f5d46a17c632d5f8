#include "definitions.h"

#ifdef LAYUP_HAVE_OTF2
#include <math.h>

const struct entry *definition_of(const struct definitions *definitions, enum sort sort,
                                  uint64_t id)
{
    uint32_t index = map_get(&definitions->indexes[sort], id);
    return index == NO_ID ? NULL : &definitions->entries[sort].items[index];
}

struct text string_of(const struct definitions *definitions, OTF2_StringRef id)
{
    const struct entry *entry = definition_of(definitions, STRINGS, id);
    return text_of(entry ? entry->string : NULL);
}

struct text name_of(const struct definitions *definitions, enum sort sort, uint64_t id)
{
    const struct entry *entry = definition_of(definitions, sort, id);
    return entry ? string_of(definitions, entry->name) : TEXT("");
}

/* Of two definitions with one id, the first stands. */
static OTF2_CallbackCode add(struct definitions *definitions, enum sort sort, struct entry entry)
{
    uint32_t index = (uint32_t)definitions->entries[sort].count;
    if (!definition_of(definitions, sort, entry.id)) {
        ARRAY_PUSH(&definitions->entries[sort], entry);
        map_put(&definitions->indexes[sort], entry.id, index);
    }
    return OTF2_CALLBACK_SUCCESS;
}

/* The library decides the callbacks' parameters. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t date)
{
    struct definitions *definitions = data;
    definitions->ticks_per_second = resolution;
    definitions->first_tick = offset;
    definitions->date = date;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *string)
{
    struct definitions *definitions = data;
    const char *copy = arena_copy(&definitions->arena, text_of(string));
    return add(data, STRINGS, (struct entry){.id = self, .string = copy});
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef self, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type)
{
    return add(data, ATTRIBUTES, (struct entry){.id = self, .name = name});
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef self, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    return add(data, PARAMETERS, (struct entry){.id = self, .name = name});
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    return add(data, REGIONS, (struct entry){self, name, .paradigm = paradigm});
}

static OTF2_CallbackCode on_context(void *data, OTF2_CallingContextRef self, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef place, OTF2_CallingContextRef parent)
{
    return add(data, CALLING_CONTEXTS, (struct entry){.id = self, .region = region});
}

static OTF2_CallbackCode on_node(void *data, OTF2_SystemTreeNodeRef self, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    return add(data, TREE_NODES, (struct entry){self, name, .node = {class_name, parent}});
}

static OTF2_CallbackCode on_domain(void *data, OTF2_SystemTreeNodeRef node,
                                   OTF2_SystemTreeDomain domain)
{
    return domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY
               ? add(data, SHARED_MEMORY_NODES, (struct entry){.id = node})
               : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location_group(void *data, OTF2_LocationGroupRef self,
                                           OTF2_StringRef name, OTF2_LocationGroupType type,
                                           OTF2_SystemTreeNodeRef node,
                                           OTF2_LocationGroupRef creator)
{
    return add(data, LOCATION_GROUPS,
               (struct entry){self, name, .location_group = {type, node, creator}});
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef self, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t event_count,
                                     OTF2_LocationGroupRef group)
{
    return add(data, LOCATIONS, (struct entry){self, name, .location = {type, group, NO_RANK}});
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef self, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    struct definitions *definitions = data;
    bool lists_locations = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    bool is_self = type == OTF2_GROUP_TYPE_COMM_SELF;
    if (!lists_locations && !is_self && type != OTF2_GROUP_TYPE_COMM_GROUP)
        return OTF2_CALLBACK_SUCCESS;

    uint64_t *ids = arena_allocate(&definitions->arena, count, sizeof *ids);
    if (count)
        memcpy(ids, members, count * sizeof *ids);
    struct entry entry = {
        lists_locations ? paradigm : self, name,
        .group = {{ids, count}, paradigm, is_self, (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0}};
    return add(data, lists_locations ? PARADIGM_LOCATIONS : RANK_GROUPS, entry);
}

static OTF2_CallbackCode on_intercommunicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                              OTF2_GroupRef group, OTF2_GroupRef other_group,
                                              OTF2_CommRef parent, OTF2_CommFlag flags)
{
    return add(data, COMMUNICATORS,
               (struct entry){self, name, .communicator = {group, other_group}});
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef self, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return on_intercommunicator(data, self, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_member(void *data, OTF2_MetricMemberRef self, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    double scale = pow(base == OTF2_BASE_BINARY ? 2 : 10, (double)exponent);
    return add(data, METRIC_MEMBERS, (struct entry){self, name, .member = {scale, unit, mode}});
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef self, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct definitions *definitions = data;
    uint64_t *ids = arena_allocate(&definitions->arena, count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = members[i];
    return add(data, METRICS,
               (struct entry){.id = self, .metric = {.members = {ids, count}, .class_id = self}});
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef self,
                                            OTF2_MetricRef class_id, OTF2_LocationRef recorder,
                                            OTF2_MetricScope scope_type, uint64_t scope)
{
    return add(data, METRICS,
               (struct entry){.id = self, .metric = {{0}, class_id, scope_type, scope}});
}

bool definitions_read(struct definitions *definitions, OTF2_Reader *reader, uint64_t limit)
{
    OTF2_GlobalDefReader *records = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *on = records ? OTF2_GlobalDefReaderCallbacks_New() : NULL;
    if (!on)
        return false;
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(on, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(on, on_string);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(on, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(on, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(on, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(on, on_context);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(on, on_node);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback(on, on_domain);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(on, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(on, on_location);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(on, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(on, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(on, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(on, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(on, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(on, on_metric_instance);

    uint64_t count;
    bool ok =
        OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, on, definitions) == OTF2_SUCCESS &&
        OTF2_Reader_ReadGlobalDefinitions(reader, records, limit, &count) == OTF2_SUCCESS;
    OTF2_GlobalDefReaderCallbacks_Delete(on);
    return ok;
}

void definitions_free(struct definitions *definitions)
{
    for (enum sort sort = 0; sort < SORT_COUNT; sort++) {
        free(definitions->entries[sort].items);
        map_free(&definitions->indexes[sort]);
    }
    arena_free(&definitions->arena);
}
#endif
