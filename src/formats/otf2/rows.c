#include "rows.h"

#ifdef LAYUP_HAVE_OTF2
#include "layup/base/buffer.h"

enum { TREE_DEPTH_LIMIT = 64 }; /* a damaged tree may have a cycle */

/* An accelerator belongs to the process that created it. */
static OTF2_LocationGroupRef process_group(const struct definitions *definitions,
                                           OTF2_LocationGroupRef id)
{
    const struct entry *group = definition_of(definitions, LOCATION_GROUPS, id);
    if (group && group->location_group.type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR &&
        group->location_group.creator != OTF2_UNDEFINED_LOCATION_GROUP)
        return group->location_group.creator;
    return id;
}

struct numbering {
    const struct definitions *definitions;
    struct map ranks; /* by location group */
    uint32_t next;
};

static uint32_t rank_for(struct numbering *numbering, OTF2_LocationGroupRef group)
{
    group = process_group(numbering->definitions, group);
    uint32_t rank = map_get(&numbering->ranks, group);
    if (rank == NO_ID) {
        rank = numbering->next++;
        map_put(&numbering->ranks, group, rank);
    }
    return rank;
}

void rows_number(struct definitions *definitions)
{
    struct numbering numbering = {.definitions = definitions};
    const struct entry *world = definition_of(definitions, PARADIGM_LOCATIONS, OTF2_PARADIGM_MPI);
    for (uint32_t i = 0; world && i < world->group.members.count; i++) {
        const struct entry *member =
            definition_of(definitions, LOCATIONS, world->group.members.ids[i]);
        if (member)
            rank_for(&numbering, member->location.group);
        numbering.next = i + 1;
    }
    for (size_t i = 0; i < definitions->entries[LOCATION_GROUPS].count; i++) {
        const struct entry *group = &definitions->entries[LOCATION_GROUPS].items[i];
        if (group->location_group.type == OTF2_LOCATION_GROUP_TYPE_PROCESS)
            rank_for(&numbering, (OTF2_LocationGroupRef)group->id);
    }
    for (size_t i = 0; i < definitions->entries[LOCATIONS].count; i++) {
        struct entry *entry = &definitions->entries[LOCATIONS].items[i];
        entry->location.rank = rank_for(&numbering, entry->location.group);
    }
    map_free(&numbering.ranks);
}

static struct text host_name(const struct definitions *definitions, OTF2_SystemTreeNodeRef id)
{
    const struct entry *entry = definition_of(definitions, TREE_NODES, id);
    for (int depth = 0; entry && depth < TREE_DEPTH_LIMIT; depth++) {
        if (definition_of(definitions, SHARED_MEMORY_NODES, entry->id) ||
            text_is_any_case(string_of(definitions, entry->node.class_name), "node"))
            return string_of(definitions, entry->name);
        entry = definition_of(definitions, TREE_NODES, entry->node.parent);
    }
    return TEXT("");
}

static uint32_t make_process(const struct definitions *definitions, const struct entry *entry,
                             struct sink *sink)
{
    uint32_t process = sink_rank_process(sink, entry->location.rank);
    const struct entry *group = definition_of(definitions, LOCATION_GROUPS,
                                              process_group(definitions, entry->location.group));
    if (group)
        sink_set_node(sink, process, host_name(definitions, group->location_group.node));
    return process;
}

/* Score-P names a device's tree node by its number alone. */
static void mark_device(const struct definitions *definitions, const struct entry *entry,
                        struct sink *sink, uint32_t thread)
{
    const struct entry *group = definition_of(definitions, LOCATION_GROUPS, entry->location.group);
    struct buffer name = {0};
    buffer_add_string(&name, "GPU");
    if (group && group->location_group.type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR) {
        struct text number = name_of(definitions, TREE_NODES, group->location_group.node);
        int64_t ignored;
        if (!parse_integer(number, &ignored))
            number = string_of(definitions, group->name);
        buffer_printf(&name, " %.*s", TEXT_ARGS(number));
    }
    sink_set_device(sink, thread, buffer_text(&name));
    buffer_free(&name);
}

static bool is_stream(const struct entry *entry)
{
    return entry->location.type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
}

static void add_row(const struct definitions *definitions, const struct entry *entry,
                    struct map *thread_counts, struct sink *sink, location_rows *rows)
{
    struct location_row row = {entry->id, entry->location.rank,
                               make_process(definitions, entry, sink), NO_ID};
    if (entry->location.type != OTF2_LOCATION_TYPE_METRIC) {
        uint32_t number = map_get(thread_counts, row.process);
        number = number == NO_ID ? 0 : number;
        map_put(thread_counts, row.process, number + 1);
        row.thread = sink_numbered_thread(sink, row.process, number);
        sink_name_thread(sink, row.thread, string_of(definitions, entry->name));
        if (is_stream(entry))
            mark_device(definitions, entry, sink, row.thread);
    }
    ARRAY_PUSH(rows, row);
}

void rows_make(const struct definitions *definitions, unsigned shard, unsigned shard_count,
               struct sink *sink, location_rows *rows)
{
    struct map thread_counts = {0};
    /* A rank's streams are numbered after its threads. */
    for (int streams = 0; streams <= 1; streams++) {
        for (size_t i = 0; i < definitions->entries[LOCATIONS].count; i++) {
            const struct entry *entry = &definitions->entries[LOCATIONS].items[i];
            if (is_stream(entry) == streams && entry->location.rank % shard_count == shard)
                add_row(definitions, entry, &thread_counts, sink, rows);
        }
    }
    map_free(&thread_counts);
}
#endif
