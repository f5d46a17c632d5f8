#include "layup/base/short_name.h"

#include "layup/base/buffer.h"
#include "name_forms.h"

#include <stdio.h>

enum { SHORTEST_WORD = 4 }; /* for a name that is cut after it */

struct label_use {
    uint32_t name;    /* that has the label */
    uint32_t repeats; /* how many numbers have been tried after it */
};

/* The longest start that fits. */
static struct text head_of(struct text text, int width)
{
    struct text head = {text.data, 0};
    for (struct text rest = text; rest.size;) {
        const char *from = rest.data;
        size_t before = rest.size;
        text_next_character(&rest);
        width -= text_columns((struct text){from, before - rest.size});
        if (width < 0)
            break;
        head.size = text.size - rest.size;
    }
    return head;
}

static bool fits(struct text text, int width)
{
    return head_of(text, width).size == text.size;
}

static bool is_letter_or_digit(char byte)
{
    return is_word_byte(byte) && byte != '_';
}

/* Words part at punctuation, and where a capital follows a small letter. */
static bool is_word_edge(struct text text, size_t at)
{
    if (at == 0 || at >= text.size)
        return true;
    char before = text.data[at - 1], after = text.data[at];
    return !is_letter_or_digit(before) || !is_letter_or_digit(after) ||
           (before >= 'a' && before <= 'z' && after >= 'A' && after <= 'Z');
}

/* The most whole words that fit. */
static struct text first_words(struct text text, int width)
{
    struct text head = head_of(text, width);
    while (head.size &&
           (!is_word_edge(text, head.size) || !is_letter_or_digit(head.data[head.size - 1])))
        head.size--;
    return head;
}

struct labelling {
    struct short_names *set;
    uint32_t name;
    int width;
    uint32_t rival; /* the first label that another name had, or NO_ID */
    struct buffer label;
};

/* Assigns a label, which is two texts with a joint between them, unless it is too wide or stands
 * for another name. Returns its id, or NO_ID. */
static uint32_t claim(struct labelling *job, struct text head, const char *joint, struct text tail)
{
    if (!fits(head, job->width))
        return NO_ID;
    buffer_clear(&job->label);
    buffer_printf(&job->label, "%.*s%s%.*s", TEXT_ARGS(head), joint, TEXT_ARGS(tail));
    const char *text = buffer_string(&job->label);
    if (!fits(text_of(text), job->width))
        return NO_ID;

    struct short_names *set = job->set;
    uint32_t id = names_find(&set->labels, text_of(text));
    if (id != NO_ID && set->uses.items[id].name != job->name) {
        job->rival = job->rival == NO_ID ? id : job->rival;
        return NO_ID;
    }
    if (id != NO_ID || (set->is_name && !text_is(set->names.texts.items[job->name], text) &&
                        set->is_name(set->context, text)))
        return id;
    ARRAY_PUSH(&set->uses, (struct label_use){job->name, 0});
    return names_add(&set->labels, text_of(text));
}

/* The first words, and the word in which the name first differs from its rival. */
static uint32_t claim_difference(struct labelling *job, const struct name_forms *forms,
                                 struct arena *arena)
{
    struct text name = forms->items[0];
    const char *rival = job->set->names.texts.items[job->set->uses.items[job->rival].name].data;
    struct text other = name_forms_of(rival, arena).items[0];
    size_t from = 0;
    while (from < MIN(name.size, other.size) && name.data[from] == other.data[from])
        from++;
    while (from < name.size && !is_letter_or_digit(name.data[from]))
        from++;
    size_t to = MIN(from + 1, name.size);
    while (!is_word_edge(name, from))
        from--;
    while (!is_word_edge(name, to))
        to++;
    struct text word = {name.data + from, to - from};
    if (word.size == 0 || !fits(word, job->width - 1))
        return NO_ID;
    if (word.data == name.data && forms->core.data != name.data) { /* they differ in a prefix */
        struct text start = first_words(name, job->width - 1);
        return start.size > word.size ? claim(job, start, "…", TEXT("")) : NO_ID;
    }
    struct text head = first_words(forms->core, job->width - 1 - text_columns(word));
    if (head.data == name.data && head.size > from)
        head = first_words((struct text){name.data, from}, job->width);
    return head.size || word.size >= SHORTEST_WORD ? claim(job, head, "…", word) : NO_ID;
}

static uint32_t claim_words(struct labelling *job, const struct name_forms *forms,
                            struct arena *arena)
{
    uint32_t id = NO_ID;
    for (size_t i = 0; id == NO_ID && job->rival == NO_ID && i < forms->count; i++)
        id = claim(job, forms->items[i], "", TEXT(""));
    struct text head = first_words(forms->core, job->width - 1);
    if (id == NO_ID && job->rival == NO_ID && head.size >= SHORTEST_WORD)
        id = claim(job, head, "…", TEXT(""));
    return id == NO_ID && job->rival != NO_ID ? claim_difference(job, forms, arena) : id;
}

/* Cuts a word if it must, and numbers the names that then look alike. */
static uint32_t claim_anything(struct labelling *job, struct text core)
{
    uint32_t id =
        job->rival == NO_ID ? claim(job, head_of(core, job->width - 1), "…", TEXT("")) : NO_ID;
    uint32_t repeats = job->rival == NO_ID ? 0 : job->set->uses.items[job->rival].repeats;
    while (id == NO_ID) {
        char number[16];
        int space = job->width - snprintf(number, sizeof number, "#%u", ++repeats + 1);
        if (space < 0)
            break;
        struct text head = first_words(core, space);
        id = claim(job, head.size ? head : head_of(core, space), number, TEXT(""));
    }
    if (job->rival != NO_ID)
        job->set->uses.items[job->rival].repeats = repeats;
    return id;
}

static const char *label_of(struct short_names *set, const char *name, int width, bool needs_label)
{
    if (width <= 0 || !*name)
        return "";
    uint32_t whole = names_add(&set->names, text_of(name));
    uint64_t key = (uint64_t)whole << 32 | (uint32_t)width << 1 | needs_label;
    uint32_t id = map_get(&set->label_of, key);
    if (id != NO_ID)
        return set->labels.texts.items[id].data;

    struct arena arena = {0};
    struct name_forms forms = name_forms_of(name, &arena);
    struct labelling job = {set, whole, width, .rival = NO_ID};
    id = claim_words(&job, &forms, &arena);
    if (id == NO_ID && needs_label)
        id = claim_anything(&job, forms.core);
    arena_free(&arena);
    buffer_free(&job.label);
    if (id == NO_ID)
        return "";
    map_put(&set->label_of, key, id);
    return set->labels.texts.items[id].data;
}

const char *short_name(struct short_names *set, const char *name, int width)
{
    return label_of(set, name, width, true);
}

const char *short_word(struct short_names *set, const char *name, int width)
{
    return label_of(set, name, width, false);
}

void short_names_free(struct short_names *set)
{
    names_free(&set->names);
    names_free(&set->labels);
    free(set->uses.items);
    map_free(&set->label_of);
    *set = (struct short_names){0};
}
