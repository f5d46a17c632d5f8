/* Ids by scope and name, for many threads at once. Finding takes no lock, since a trace with a
 * million names asks for one with every event; adding is for one thread at a time. Zeroed, it is
 * empty. */
#ifndef LAYUP_TRACE_NAME_INDEX_H
#define LAYUP_TRACE_NAME_INDEX_H
#include "layup/base/map.h"

struct name_index_entry {
    uint64_t scope;
    uint32_t id, size;
    /* For a state: what else its first kind has, and that kind's id. It spares a second search. */
    _Atomic uint64_t usual_kind;
    char name[]; /* ends in a NUL, and never moves */
};

struct name_index {
    struct name_index_table *_Atomic table;
    size_t count;
};

/* NULL if it is absent, or is being added at this very moment. */
struct name_index_entry *name_index_find(const struct name_index *index, uint64_t scope,
                                         struct text name);

/* It must be absent. The entry is kept in the arena. */
struct name_index_entry *name_index_add(struct name_index *index, struct arena *arena,
                                        uint64_t scope, struct text name, uint32_t id);
void name_index_free(struct name_index *index); /* leaves it zeroed, and the entries alone */
#endif
