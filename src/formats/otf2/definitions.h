/* An archive's global definitions. Once read they do not change, so any thread may use them. */
#ifndef LAYUP_FORMATS_OTF2_DEFINITIONS_H
#define LAYUP_FORMATS_OTF2_DEFINITIONS_H
#include "layup/trace/model.h"

#ifdef LAYUP_HAVE_OTF2
#include <otf2/otf2.h>

/* Each has ids of its own, which are sparse and come in any order. */
enum sort {
    STRINGS,
    ATTRIBUTES,
    PARAMETERS,
    REGIONS,
    CALLING_CONTEXTS,
    TREE_NODES,
    SHARED_MEMORY_NODES, /* the tree nodes with that domain */
    LOCATION_GROUPS,
    LOCATIONS,
    PARADIGM_LOCATIONS, /* groups of type COMM_LOCATIONS, whose id here is their paradigm */
    RANK_GROUPS,
    COMMUNICATORS,
    METRIC_MEMBERS,
    METRICS,
    SORT_COUNT
};

struct member_list {
    const uint64_t *ids;
    uint32_t count;
};

struct entry {
    uint64_t id;
    OTF2_StringRef name;
    union {
        const char *string;
        OTF2_Paradigm paradigm; /* of a region */
        OTF2_RegionRef region;  /* of a calling context */
        struct {
            OTF2_StringRef class_name;
            OTF2_SystemTreeNodeRef parent;
        } node;
        struct {
            OTF2_LocationGroupType type;
            OTF2_SystemTreeNodeRef node;
            OTF2_LocationGroupRef creator;
        } location_group;
        struct {
            OTF2_LocationType type;
            OTF2_LocationGroupRef group;
            int64_t rank; /* set by rows_number() */
        } location;
        struct {
            struct member_list members;
            OTF2_Paradigm paradigm;
            bool is_self, has_global_members;
        } group;
        struct {
            OTF2_GroupRef group, other_group; /* only an intercommunicator has the other */
        } communicator;
        struct {
            double scale;
            OTF2_StringRef unit;
            OTF2_MetricMode mode;
        } member;
        struct {
            struct member_list members; /* of a class */
            OTF2_MetricRef class_id;    /* a class's is its own */
            OTF2_MetricScope scope_type;
            uint64_t scope;
        } metric;
    };
};

struct definitions {
    uint64_t ticks_per_second, first_tick, date;
    ARRAY(struct entry) entries[SORT_COUNT]; /* in file order */
    struct map indexes[SORT_COUNT];
    struct arena arena;
};

/* Fills zeroed definitions from at most `limit` records. Free them also after a failure. */
bool definitions_read(struct definitions *definitions, OTF2_Reader *reader, uint64_t limit);
void definitions_free(struct definitions *definitions);

/* NULL, or an empty text, for what was not defined. */
const struct entry *definition_of(const struct definitions *definitions, enum sort sort,
                                  uint64_t id);
struct text string_of(const struct definitions *definitions, OTF2_StringRef id);
struct text name_of(const struct definitions *definitions, enum sort sort, uint64_t id);
#endif
#endif
