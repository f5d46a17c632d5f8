#include "telling_words.h"

#include "layup/base/buffer.h"

enum { WORD_LIMIT = 32 };

/* A set of them has a bit for each. */
struct words {
    struct text items[WORD_LIMIT];
    int count;
};

static struct words words_of(const char *name)
{
    static const char separators[] = " :._=,";
    struct words words = {0};
    for (name += strspn(name, separators); *name && words.count < WORD_LIMIT;
         name += strspn(name, separators)) {
        words.items[words.count] = (struct text){name, strcspn(name, separators)};
        name += words.items[words.count++].size;
    }
    return words;
}

static uint64_t words_not_in(const struct words *words, const char *name)
{
    struct words other = words_of(name);
    uint64_t set = 0;
    for (int i = 0; i < words->count; i++) {
        int k = 0;
        while (k < other.count && !text_equal(words->items[i], other.items[k]))
            k++;
        set |= (uint64_t)(k == other.count) << i;
    }
    return set;
}

struct choice {
    struct words words;
    uint64_t kept;
    int width;
    struct buffer label;
};

static int spell(struct choice *choice, uint64_t set)
{
    buffer_clear(&choice->label);
    for (int i = 0; i < choice->words.count; i++) {
        struct text word = choice->words.items[i];
        if (!(set >> i & 1))
            continue;
        const struct text *before =
            i > 0 && set >> (i - 1) & 1 ? &choice->words.items[i - 1] : NULL;
        const char *from = before ? before->data + before->size : word.data;
        buffer_add_string(&choice->label, !before && choice->label.size ? "…" : "");
        buffer_add(&choice->label, from, (size_t)(word.data - from) + word.size);
    }
    return text_columns(buffer_text(&choice->label));
}

static bool keep_if_room(struct choice *choice, int word)
{
    if (word < 0 || word >= choice->words.count ||
        spell(choice, choice->kept | UINT64_C(1) << word) > choice->width)
        return false;
    choice->kept |= UINT64_C(1) << word;
    return true;
}

/* The rival that is alike for longest is told apart first. */
static void keep_differences(struct choice *choice, const uint64_t *differences, size_t count)
{
    for (int word = choice->words.count; word-- > 0;)
        for (size_t i = 0; i < count; i++)
            if (differences[i] && !(differences[i] & choice->kept) &&
                __builtin_ctzll(differences[i]) == word && !keep_if_room(choice, word))
                break;
}

/* "current_socket_power" says most by its last word. */
static void keep_surroundings(struct choice *choice)
{
    const struct text *words = choice->words.items;
    int first = __builtin_ctzll(choice->kept), last = 63 - __builtin_clzll(choice->kept),
        end = first;
    while (end + 1 < choice->words.count && words[end].data[words[end].size] == '_')
        end++;
    keep_if_room(choice, end);
    for (int i = first + 1; i < last; i++)
        keep_if_room(choice, i);
    /* What follows a space is another matter, unless it is a unit. */
    while (last + 1 < choice->words.count &&
           (words[last + 1].data[-1] != ' ' || strchr("([", words[last + 1].data[0])) &&
           keep_if_room(choice, last + 1))
        last++;
    while (keep_if_room(choice, first - 1))
        first--;
}

static const char *name_in(const void *list, size_t stride, size_t place)
{
    return *(const char *const *)(const void *)((const char *)list + place * stride);
}

void pen_telling_words(struct pen *pen, const void *list, size_t stride, size_t count, size_t place)
{
    const char *name = name_in(list, stride, place);
    struct choice choice = {words_of(name), .width = pen_space_left(pen)};
    if (text_columns(text_of(name)) > choice.width) {
        uint64_t differences[2 * RIVALS_EACH_SIDE + 1];
        size_t rivals = 0;
        for (size_t i = place - MIN(place, RIVALS_EACH_SIDE);
             i < MIN(count, place + RIVALS_EACH_SIDE + 1); i++)
            differences[rivals++] = words_not_in(&choice.words, name_in(list, stride, i));
        keep_differences(&choice, differences, rivals);
    }
    if (choice.kept) {
        keep_surroundings(&choice);
        spell(&choice, choice.kept);
        pen_text(pen, buffer_string(&choice.label));
    } else {
        pen_name(pen, name);
    }
    buffer_free(&choice.label);
}
