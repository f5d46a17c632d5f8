#include "layup/analysis/counters.h"

#include <stdio.h>

/* Whether it is one of the words, which have a space on each side. */
static bool is_among(struct text word, const char *words)
{
    char spaced[24];
    return word.size + 2 < sizeof spaced &&
           snprintf(spaced, sizeof spaced, " %.*s ", TEXT_ARGS(word)) && strstr(words, spaced);
}

static const char powers[] = " W mW uW µW kW ", named_powers[] = " Watt Watts watt watts ";

static bool is_unit(struct text word)
{
    return text_ends(word, "/s") || is_among(word, powers) || is_among(word, named_powers) ||
           is_among(word,
                    " % B Byte Bytes byte bytes kB KB MB GB TB KiB MiB GiB TiB Hz kHz MHz GHz "
                    "s ms us µs ns J mJ uJ µJ kJ V mV A mA C °C K ");
}

/* The last known unit that ends a bracket; or else a "/s" that ends a word. */
static struct text find_unit(const char *name)
{
    for (size_t end = strlen(name); end-- > 0;) {
        if (name[end] != ')' && name[end] != ']')
            continue;
        size_t begin = end;
        while (begin > 0 && !strchr(" ([])", name[begin - 1]))
            begin--;
        if (is_unit((struct text){name + begin, end - begin}))
            return (struct text){name + begin, end - begin};
    }
    const char *slash = strstr(name, "/s ");
    if (!slash && !text_ends(text_of(name), "/s"))
        return TEXT("");
    slash = slash ? slash : name + strlen(name) - 2;
    const char *word = slash;
    while (word > name && word[-1] != ' ')
        word--;
    bool has_unit = is_unit((struct text){word, (size_t)(slash - word)}); /* "read MB/s" */
    return has_unit ? (struct text){word, (size_t)(slash - word) + 2} : TEXT("/s");
}

struct counter_unit counter_unit(const char *name)
{
    struct text found = find_unit(name);
    struct counter_unit unit = {.is_rate = text_ends(found, "/s")};
    if (found.size >= sizeof unit.text)
        found = TEXT("/s");
    snprintf(unit.text, sizeof unit.text, "%.*s", TEXT_ARGS(found));
    if (unit.is_rate)
        snprintf(unit.of_total, sizeof unit.of_total, "%.*s", (int)found.size - 2, found.data);
    else if (is_among(found, powers))
        snprintf(unit.of_total, sizeof unit.of_total, "%.*sJ", (int)found.size - 1, found.data);
    else if (is_among(found, named_powers))
        unit.of_total[0] = 'J';
    unit.has_total = unit.is_rate || *unit.of_total;
    return unit;
}

uint32_t counter_match(const char *pattern, const char *name)
{
    if (!pattern)
        return 0;
    struct buffer glob = {0};
    uint32_t found = NO_ID, place = 0;
    for (struct text rest = text_of(pattern); rest.size && found == NO_ID; place++) {
        struct text item = text_trim(text_split(&rest, ','));
        buffer_clear(&glob);
        buffer_add_byte(&glob, '*');
        for (size_t i = 0; i < item.size; i++)
            buffer_printf(&glob, "%s%c", strchr("[\\", item.data[i]) ? "\\" : "", item.data[i]);
        buffer_add_byte(&glob, '*');
        found = item.size && glob_matches(buffer_string(&glob), name, true) ? place : NO_ID;
    }
    buffer_free(&glob);
    return found;
}

size_t counters_matching(const struct trace *trace, const char *pattern)
{
    size_t count = 0;
    for (size_t i = 0; i < trace->counter_count; i++)
        count += counter_match(pattern, trace->counters[i].name) != NO_ID;
    return count;
}

bool counter_is_of_device(const struct counter *counter, const struct thread *thread)
{
    size_t size = strlen(thread->device);
    return size && strncmp(counter->name, thread->device, size) == 0 && counter->name[size] == ' ';
}

uint32_t counter_thread(const struct trace *trace, const struct counter *counter)
{
    if (counter->thread < trace->thread_count)
        return counter->thread;
    if (counter->rank == NO_ID)
        return NO_ID;
    const struct rank *rank = &trace->ranks[counter->rank];
    for (uint32_t i = rank->first_thread + rank->thread_count;
         i-- > rank->first_thread && *trace->threads[i].device;)
        if (counter_is_of_device(counter, &trace->threads[i]))
            return i;
    return rank->first_thread;
}
