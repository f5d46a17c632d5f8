#include "name_index.h"

enum { FIRST_CAPACITY = 256, PREFETCH_AHEAD = 16 };

typedef struct name_index_entry *_Atomic slot;

/* A table that has been outgrown stays, since another thread may still be searching it. */
struct name_index_table {
    struct name_index_table *outgrown;
    size_t capacity; /* a power of two, and over twice the count */
    slot slots[];
};

static struct text name_of(const struct name_index_entry *entry)
{
    return (struct text){entry->name, entry->size};
}

struct name_index_entry *name_index_find(const struct name_index *index, uint64_t scope,
                                         struct text name)
{
    struct name_index_table *table = atomic_load_explicit(&index->table, memory_order_acquire);
    for (size_t at = (size_t)text_hash(name, scope); table; at++) {
        struct name_index_entry *entry =
            atomic_load_explicit(&table->slots[at & (table->capacity - 1)], memory_order_acquire);
        if (!entry || (entry->scope == scope && text_equal(name_of(entry), name)))
            return entry;
    }
    return NULL;
}

static void place(struct name_index_table *table, struct name_index_entry *entry)
{
    size_t mask = table->capacity - 1, at = (size_t)text_hash(name_of(entry), entry->scope) & mask;
    while (atomic_load_explicit(&table->slots[at], memory_order_relaxed))
        at = (at + 1) & mask;
    atomic_store_explicit(&table->slots[at], entry, memory_order_release);
}

static struct name_index_table *grow(struct name_index *index, struct name_index_table *old)
{
    size_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    struct name_index_table *table = xcalloc_scattered(sizeof *table + capacity * sizeof(slot));
    table->outgrown = old;
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++) {
        size_t ahead = (i + PREFETCH_AHEAD) & (old->capacity - 1);
        __builtin_prefetch(atomic_load_explicit(&old->slots[ahead], memory_order_relaxed));
        struct name_index_entry *entry = atomic_load_explicit(&old->slots[i], memory_order_relaxed);
        if (entry)
            place(table, entry);
    }
    atomic_store_explicit(&index->table, table, memory_order_release);
    return table;
}

struct name_index_entry *name_index_add(struct name_index *index, struct arena *arena,
                                        uint64_t scope, struct text name, uint32_t id)
{
    struct name_index_table *table = atomic_load_explicit(&index->table, memory_order_relaxed);
    if ((!table || 2 * index->count >= table->capacity) && !(table = grow(index, table)))
        return NULL;
    struct name_index_entry *entry = arena_allocate(arena, 1, sizeof *entry + name.size + 1);
    entry->scope = scope;
    entry->id = id;
    entry->size = (uint32_t)name.size;
    if (name.size)
        memcpy(entry->name, name.data, name.size);
    place(table, entry);
    index->count++;
    return entry;
}

void name_index_free(struct name_index *index)
{
    for (struct name_index_table *table = index->table, *next; table; table = next) {
        next = table->outgrown;
        free(table);
    }
    index->table = NULL;
    index->count = 0;
}
