/* What a Paje file defines (types, values and containers), and the rows and kinds that they become.
 * One thread at a time. Past a limit the sink is stopped, and an
 * index is NO_ID. */
#ifndef LAYUP_FORMATS_PAJE_ENTITIES_H
#define LAYUP_FORMATS_PAJE_ENTITIES_H
#include "layup/base/buffer.h"
#include "layup/trace/sink.h"

/* An alias wins over a name; otherwise the later definition does. */
struct binding {
    uint32_t index;
    bool is_alias;
};

/* A text by which the file refers to things. Its index never changes, though its meanings may. */
struct word {
    struct binding type, container;
    uint32_t value_type, kind; /* its latest use as a value */
};

struct container {
    const char *name, *type_name, *node;
    uint32_t first_child, next_sibling;
    uint32_t owner; /* the container that stands for its process; NO_ID if it is its own */
    int64_t rank;   /* or NO_RANK */
    uint32_t process, thread; /* made on first use */
    uint32_t first_stack;     /* for stacks.h */
    int64_t destroyed;        /* likewise; INT64_MIN until then */
};

struct entity_value {
    const char *name;
    uint32_t colour, kind;
    bool is_defined;
};

struct entities {
    struct sink *sink; /* of the thread whose turn it is */
    struct names texts;
    ARRAY(struct word) words;  /* by index in `texts` */
    ARRAY(const char *) types; /* their names */
    ARRAY(struct container) containers;
    ARRAY(struct entity_value) values;
    struct map values_by_word; /* the key is a type and a word */
    struct buffer scratch;
};

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

void entities_start(struct entities *entities); /* on zeroed ones with a sink: defines the roots */
void entities_free(struct entities *entities);

uint32_t entities_word(struct entities *entities, struct text text);
uint32_t entities_type(struct entities *entities, struct text reference); /* made if unknown */
uint32_t entities_container(const struct entities *entities, struct text reference); /* or NO_ID */

void entities_define_type(struct entities *entities, struct text alias, struct text name);
void entities_define_value(struct entities *entities, uint32_t type, struct text alias,
                           struct text name, struct text colour);
void entities_create(struct entities *entities, uint32_t parent, uint32_t type, struct text alias,
                     struct text name);

uint32_t entities_kind(struct entities *entities, uint32_t type, uint32_t word);
uint32_t entities_process(struct entities *entities, uint32_t container);
bool entities_in_rank(const struct entities *entities, uint32_t container);

/* The thread of a container's instants, link ends and first type of state. */
uint32_t entities_thread(struct entities *entities, uint32_t container);
/* The thread for a further type of state. Both are then named after their types. */
uint32_t entities_further_thread(struct entities *entities, uint32_t container, uint32_t first_type,
                                 uint32_t type);
#endif
