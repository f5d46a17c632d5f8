#include "palette.h"

#include "render/grid/colour.h"
#include "render/grid/glyphs.h"

#include <limits.h>
#include <stdio.h>

enum {
    MAIN_STATES = 12, /* this many of the largest are kept from looking alike */
    FAR_ENOUGH = 70,  /* by colour_distance() */
    MIXTURE_COLOUR = 246,
};

struct mixer {
    const struct theme *theme;
    struct palette *palette;
    int main_colours[MAIN_STATES]; /* by size */
    int taken[MAIN_STATES];
    size_t taken_count;
    uint16_t shared[256]; /* the paint that small states of each colour share, or 0 */
    bool has_letter[26];
};

struct ranked_state {
    int64_t time;
    uint32_t state;
};

static int larger_first(const void *left, const void *right)
{
    const struct ranked_state *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->state, b->state);
}

static const struct colour_rule *rule_for(const struct theme *theme, const char *name,
                                          bool is_family)
{
    bool is_pmpi = text_starts(text_of(name), "PMPI_");
    for (size_t i = theme->rules.count; i-- > 0;) {
        const struct colour_rule *rule = &theme->rules.items[i];
        if (rule->is_family == is_family &&
            (glob_matches(rule->pattern, name, false) ||
             (is_pmpi && glob_matches(rule->pattern, name + 1, false))))
            return rule;
    }
    return NULL;
}

static int as_shown(const struct mixer *mixer, int colour)
{
    return mixer->theme->depth == COLOURS_8 && colour >= 8 ? colour_basic(colour) : colour;
}

struct candidate {
    int colour;
    int distance; /* to the nearest colour that is taken */
};

/* Goes round the list from `start` until a colour is far enough from those taken. */
static void improve(const struct mixer *mixer, const struct colours *list, uint64_t start,
                    struct candidate *best)
{
    for (size_t i = 0; i < list->count && best->distance < FAR_ENOUGH; i++) {
        int colour = as_shown(mixer, list->items[(start % list->count + i) % list->count]);
        int distance = INT_MAX;
        for (size_t t = 0; t < mixer->taken_count; t++) {
            int apart = colour_distance(colour, mixer->taken[t]);
            distance = MIN(distance, apart);
        }
        if (distance > best->distance)
            *best = (struct candidate){colour, distance};
    }
}

/* The name decides, so that a state has one colour in every run. It moves on in its list only if
 * that colour is close to one that is taken. */
static int choose_colour(const struct mixer *mixer, const struct state *state)
{
    const struct theme *theme = mixer->theme;
    const struct colour_rule *rule = rule_for(theme, state->name, false);
    if (!rule)
        rule = rule_for(theme, state->name, true);
    uint64_t hash = text_hash(text_of(state->name), 0);
    struct candidate best = {0, -1};
    if (rule) {
        improve(mixer, &rule->colours, strpbrk(rule->pattern, "*?") ? hash : 0, &best);
        return best.colour;
    }
    if (state->colour != NO_COLOUR)
        improve(mixer,
                &(struct colours){.items = {colour_nearest_visible(state->colour)}, .count = 1}, 0,
                &best);
    if (best.distance <= 0) {
        improve(mixer, &theme->states, hash, &best);
        improve(mixer, &theme->spare, hash, &best);
    }
    return best.colour;
}

static char take_letter(struct mixer *mixer, const char *from)
{
    for (; *from; from++) {
        int index = (*from | 0x20) - 'a';
        if (index >= 0 && index < 26 && !mixer->has_letter[index]) {
            mixer->has_letter[index] = true;
            return (char)('A' + index);
        }
    }
    return 0;
}

/* A letter of the name if one is free, skipping a prefix such as "MPI_" or "aten::". */
static char choose_letter(struct mixer *mixer, const char *name)
{
    size_t prefix = strcspn(name, "_:");
    char letter = take_letter(mixer, prefix <= 4 && name[prefix] ? name + prefix : name);
    if (!letter)
        letter = take_letter(mixer, "abcdefghijklmnopqrstuvwxyz");
    return letter ? letter : '#';
}

static struct palette_entry mix_paint(enum colour_depth depth, int colour, char letter)
{
    return (struct palette_entry){colour_at_depth(colour, depth), letter};
}

static uint16_t add_paint(struct mixer *mixer, int colour, char letter)
{
    struct palette *palette = mixer->palette;
    palette->entries[palette->count] = mix_paint(mixer->theme->depth, colour, letter);
    return (uint16_t)palette->count++;
}

static bool has_set_colour(const struct theme *theme, const struct state *state)
{
    return state->colour != NO_COLOUR || rule_for(theme, state->name, false) ||
           rule_for(theme, state->name, true);
}

/* Those with a colour or a family go first, so that the others can keep clear of them. Their sizes
 * differ from run to run, so they choose in order of name. */
static void colour_main_states(struct mixer *mixer, const struct trace *trace,
                               const struct ranked_state *ranked)
{
    size_t count = MIN(trace->state_count, MAIN_STATES), order[MAIN_STATES];
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0;
        for (size_t k = 0; k < count; k++)
            earlier += ranked[k].state < ranked[i].state;
        order[earlier] = i;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            const struct state *state = &trace->states[ranked[order[i]].state];
            if (has_set_colour(mixer->theme, state) != (pass == 0))
                continue;
            mixer->main_colours[order[i]] = choose_colour(mixer, state);
            mixer->taken[mixer->taken_count++] = mixer->main_colours[order[i]];
        }
    }
    mixer->taken_count = 0;
}

static uint16_t choose_paint(struct mixer *mixer, const struct state *state, size_t place)
{
    int colour = place < MAIN_STATES ? mixer->main_colours[place] : choose_colour(mixer, state);
    if (place < OWN_PAINT_LIMIT)
        return add_paint(mixer, colour, choose_letter(mixer, state->name));
    if (!mixer->shared[colour])
        mixer->shared[colour] = add_paint(mixer, colour, '#');
    return mixer->shared[colour];
}

static struct ranked_state *rank_states(const struct trace *trace)
{
    struct ranked_state *ranked = xcalloc(trace->state_count, sizeof *ranked);
    for (uint32_t i = 0; i < trace->state_count; i++)
        ranked[i] = (struct ranked_state){trace->states[i].exclusive, i};
    uint32_t running = trace_find_state(trace, "Running");
    if (running != NO_ID)
        ranked[running].time = INT64_MAX; /* work lies at the bottom of every stack of shares */
    qsort(ranked, trace->state_count, sizeof *ranked, larger_first);
    return ranked;
}

static void paint_states(struct mixer *mixer, const struct trace *trace)
{
    struct ranked_state *ranked = rank_states(trace);
    colour_main_states(mixer, trace, ranked);
    add_paint(mixer, DEFAULT_COLOUR, ' ');
    for (size_t i = 0; i < trace->state_count; i++) {
        uint32_t state = ranked[i].state;
        mixer->palette->of_state[state] = choose_paint(mixer, &trace->states[state], i);
    }
    mixer->palette->mixture = add_paint(mixer, as_shown(mixer, MIXTURE_COLOUR), '#');
    free(ranked);
}

/* Keeps the other's paints, and adds one for each state that it lacks. */
static void paint_states_like(struct mixer *mixer, const struct trace *trace,
                              const struct view_model *other)
{
    struct palette *palette = mixer->palette;
    palette->count = other->palette->mixture;
    for (size_t i = 0; i < palette->count; i++) {
        struct palette_entry entry = palette->entries[i] = other->palette->entries[i];
        if (entry.letter >= 'A' && entry.letter <= 'Z')
            mixer->has_letter[entry.letter - 'A'] = true;
        if (i > OWN_PAINT_LIMIT && entry.colour >= 0)
            mixer->shared[entry.colour] = (uint16_t)i;
        else if (entry.colour >= 0 && mixer->taken_count < MAIN_STATES)
            mixer->taken[mixer->taken_count++] = entry.colour;
    }
    struct ranked_state *ranked = rank_states(trace);
    for (size_t i = 0; i < trace->state_count; i++) {
        const struct state *state = &trace->states[ranked[i].state];
        uint32_t same = trace_find_state(other->trace, state->name);
        uint16_t *paint = &palette->of_state[ranked[i].state];
        if (same != NO_ID) {
            *paint = other->palette->of_state[same];
        } else if (palette->count > OWN_PAINT_LIMIT + 256) {
            *paint = (uint16_t)(palette->count - 1);
        } else {
            *paint = choose_paint(mixer, state, MAX(palette->count - 1, MAIN_STATES));
            if (palette->entries[*paint].colour >= 0 && mixer->taken_count < MAIN_STATES)
                mixer->taken[mixer->taken_count++] = palette->entries[*paint].colour;
        }
    }
    palette->mixture = add_paint(mixer, as_shown(mixer, MIXTURE_COLOUR), '#');
    free(ranked);
}

/* The theme's series, and then those of its other colours that can be told from them. */
static void paint_keys(struct mixer *mixer)
{
    const struct theme *theme = mixer->theme;
    const struct colours *lists[] = {&theme->series, &theme->states, &theme->spare};
    const struct palette_entry *first = &mixer->palette->entries[mixer->palette->count];
    int count = 0;
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list]->count && count < KEY_PAINT_LIMIT; i++) {
            int colour = lists[list]->items[i];
            bool is_new = true;
            for (int k = 0; list && theme->depth == COLOURS_256 && k < count; k++)
                is_new &= colour_distance(colour, first[k].colour) >= FAR_ENOUGH;
            if (is_new)
                add_paint(mixer, as_shown(mixer, colour), (char)('A' + count++));
        }
    }
}

uint32_t colour_key(const struct view_model *model, uint32_t thread, uint32_t kind)
{
    const struct kind *about = &model->trace->kinds[kind];
    switch (model->options.colouring) {
    case BY_CATEGORY:
        return about->category ? about->category - 1 : NO_ID;
    case BY_CPU:
        return about->cpu == NO_CPU ? NO_ID : (uint32_t)about->cpu;
    case BY_THREAD:
        return thread;
    default:
        return about->state;
    }
}

const char *colour_key_name(const struct view_model *model, uint32_t key, struct short_text *space)
{
    const struct trace *trace = model->trace;
    switch (model->options.colouring) {
    case BY_CATEGORY:
        return key == NO_ID ? "no category" : trace->categories[key + 1];
    case BY_CPU:
        snprintf(space->text, sizeof space->text, "cpu %u", key);
        return key == NO_ID ? "no cpu" : space->text;
    case BY_THREAD:
        return trace->rows[VIEW_RANK_THREAD].items[key].label;
    default:
        return trace->states[key].shown_name;
    }
}

static void paint_kinds(struct palette *palette, const struct view_model *model)
{
    bool is_by_state = model->options.colouring == BY_STATE;
    for (uint32_t kind = 0; kind < model->trace->kind_count; kind++) {
        uint32_t state = trace_state_of(model->trace, kind);
        if (model->hidden_states && model->hidden_states[state])
            continue;
        palette->of_kind[kind] = palette->of_state[state];
        palette->on_bars[kind] = is_by_state ? palette->of_state[state]
                                             : paint_of_key(palette, colour_key(model, 0, kind));
    }
}

struct palette *palette_new(const struct view_model *model, const struct view_model *like)
{
    bool is_copy = like && like->trace == model->trace;
    const struct trace *trace = model->trace;
    const struct theme *theme = model->theme;
    struct palette *palette = xcalloc(1, sizeof *palette);
    if (is_copy)
        *palette = *like->palette;
    palette->of_state = xcalloc(trace->state_count, sizeof *palette->of_state);
    palette->of_kind = xcalloc(trace->kind_count, sizeof *palette->of_kind);
    palette->on_bars = xcalloc(trace->kind_count, sizeof *palette->on_bars);
    struct mixer mixer = {.theme = theme, .palette = palette};
    if (is_copy)
        memcpy(palette->of_state, like->palette->of_state, trace->state_count * sizeof(uint16_t));
    else if (like)
        paint_states_like(&mixer, trace, like);
    else
        paint_states(&mixer, trace);
    palette->count = palette->mixture + 1U;
    if (model->options.colouring != BY_STATE)
        paint_keys(&mixer);
    for (size_t i = 0; i < theme->series.count; i++)
        palette->series[i] = mix_paint(theme->depth, theme->series.items[i], '#');
    paint_kinds(palette, model);
    return palette;
}

void palette_free(struct palette *palette)
{
    free(palette->of_state);
    free(palette->of_kind);
    free(palette->on_bars);
    free(palette);
}

struct palette_entry paint_of_column(const struct view_model *model, const struct table *table,
                                     size_t column)
{
    if (table->columns[column].state != NO_ID)
        return *paint_of_state(model, table->columns[column].state);
    struct palette_entry paint = model->palette->series[column % model->theme->series.count];
    paint.letter = (char)('A' + column % 26);
    return paint;
}

void pen_paint(struct pen *pen, const struct view_model *model, struct palette_entry paint)
{
    if (uses_letters(model))
        pen_glyph(pen, (uint32_t)paint.letter, style_on(paint.colour, model->caps.depth));
    else
        pen_glyph(pen, GLYPH_SWATCH, (struct style){paint.colour, pen->style.background, 0});
    pen_glyph(pen, ' ', pen->style);
}

void pen_swatch(struct pen *pen, const struct view_model *model, uint32_t state)
{
    pen_paint(pen, model, *paint_of_state(model, state));
}
