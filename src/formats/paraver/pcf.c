#include "pcf.h"

#include "layup/base/lines.h"
#include "layup/base/number.h"

enum section { OTHER, STATES, TYPES, VALUES };

static bool take_number(struct text *rest, int64_t *number)
{
    struct text word = {rest->data, 0};
    while (word.size < rest->size && rest->data[word.size] != ' ' && rest->data[word.size] != '\t')
        word.size++;
    *rest = text_trim(text_after(*rest, word.size));
    return parse_integer(word, number);
}

/* Extrae writes a long name as "short..ened [whole]". */
static struct text whole_name(struct text name)
{
    const char *dots = text_find(name, ".."), *bracket = text_find(name, " [");
    if (!dots || !bracket || bracket < dots || !text_ends(name, "]"))
        return name;
    name.size--;
    return text_after(name, (size_t)(bracket - name.data) + strlen(" ["));
}

static uint64_t value_key(uint32_t list, int64_t value)
{
    return hash_number((uint64_t)value, list);
}

static void add_entry(struct pcf *pcf, enum section section, int64_t number, struct text rest)
{
    uint32_t list = (uint32_t)pcf->lists.count - 1;
    if (section == STATES) {
        map_put(&pcf->states, (uint64_t)number, names_add(&pcf->names, rest));
    } else if (section == TYPES && take_number(&rest, &number)) { /* after its colour */
        map_put(&pcf->types_by_number, (uint64_t)number, (uint32_t)pcf->types.count);
        ARRAY_PUSH(&pcf->types, (struct pcf_type){names_add(&pcf->names, rest), list});
    } else if (section == VALUES && pcf->lists.count) {
        map_put(&pcf->values, value_key(list, number), names_add(&pcf->names, whole_name(rest)));
        pcf->lists.items[list] |= number != 0;
    }
}

void pcf_read(struct pcf *pcf, struct input *input)
{
    struct lines lines = {.input = input};
    enum section section = OTHER;
    for (struct text line; lines_next(&lines, &line);) {
        struct text rest = line = text_trim(line);
        int64_t number;
        if (take_number(&rest, &number)) {
            add_entry(pcf, section, number, rest);
        } else if (text_is(line, "EVENT_TYPE")) {
            section = TYPES;
            ARRAY_PUSH(&pcf->lists, false);
        } else if (line.size && !rest.size && line.data[0] >= 'A' && line.data[0] <= 'Z') {
            section = text_is(line, "STATES") ? STATES : text_is(line, "VALUES") ? VALUES : OTHER;
        }
    }
    lines_free(&lines);
}

static struct text name_at(const struct pcf *pcf, uint32_t id)
{
    return id < pcf->names.texts.count ? pcf->names.texts.items[id] : TEXT("");
}

static const struct pcf_type *find_type(const struct pcf *pcf, int64_t type)
{
    uint32_t id = map_get(&pcf->types_by_number, (uint64_t)type);
    return id < pcf->types.count ? &pcf->types.items[id] : NULL;
}

struct text pcf_state(const struct pcf *pcf, int64_t state)
{
    return name_at(pcf, map_get(&pcf->states, (uint64_t)state));
}

struct text pcf_type(const struct pcf *pcf, int64_t type)
{
    const struct pcf_type *found = find_type(pcf, type);
    return name_at(pcf, found ? found->name : NO_ID);
}

struct text pcf_value(const struct pcf *pcf, int64_t type, int64_t value)
{
    const struct pcf_type *found = find_type(pcf, type);
    return name_at(pcf, found ? map_get(&pcf->values, value_key(found->list, value)) : NO_ID);
}

bool pcf_names_values(const struct pcf *pcf, int64_t type)
{
    const struct pcf_type *found = find_type(pcf, type);
    return found && pcf->lists.items[found->list];
}

void pcf_free(struct pcf *pcf)
{
    names_free(&pcf->names);
    map_free(&pcf->states);
    map_free(&pcf->values);
    map_free(&pcf->types_by_number);
    free(pcf->types.items);
    free(pcf->lists.items);
}
