#include "layup/render/saved_layout.h"

#include "layup/analysis/pivot.h"
#include "layup/base/file.h"
#include "layup/base/suggest.h"
#include "layup/render/arrangement.h"
#include "layup/render/pane.h"
#include "render/theme/setting_lines.h"

#include <dirent.h>
#include <stdio.h>

enum { LAYOUT_NAME_LIMIT = 64 };
static const char ending[] = ".layout";

struct member {
    const char *key;
    size_t offset;
};

#define TEXT_MEMBER(key, name)                   \
    {                                            \
        key, offsetof(struct saved_layout, name) \
    }
static const struct member texts[] = {
    TEXT_MEMBER("view", line.view),
    TEXT_MEMBER("rows", line.rows),
    TEXT_MEMBER("hide", line.hide),
    TEXT_MEMBER("where", line.where),
    TEXT_MEMBER("counter", line.counter),
    TEXT_MEMBER("search", search),
    TEXT_MEMBER("sort", line.sort),
    TEXT_MEMBER("color-by", line.colour_by),
    TEXT_MEMBER("pane", pane),
    TEXT_MEMBER("table", table),
    TEXT_MEMBER("part", part),
    TEXT_MEMBER("query", query),
    TEXT_MEMBER("what-if", what_if),
};

#define SWITCH(key, name)                 \
    {                                     \
        key, offsetof(struct scene, name) \
    }
static const struct member switches[] = {
    SWITCH("hide-pane", hides_pane),
    SWITCH("enlarge-pane", is_pane_enlarged),
    SWITCH("busy", shows_busy),
    SWITCH("critical-path", shows_path),
    SWITCH("hide-messages", hides_messages),
    SWITCH("seconds", shows_seconds),
};
enum { FOCUSES_PANE = 1U << COUNT_OF(switches), SHOWS_CHART = FOCUSES_PANE << 1 };

static const char **text_of_layout(struct saved_layout *layout, size_t index)
{
    return (const char **)(void *)((char *)layout + texts[index].offset);
}

/* ---- Names ---- */

static const char *path_of(const char *name, struct arena *arena, struct error *err)
{
    bool is_plain = *name && *name != '.' && strlen(name) <= LAYOUT_NAME_LIMIT;
    for (const char *at = name; *at; at++)
        is_plain &= *at != '/' && (unsigned char)*at >= ' ';
    const char *path = setting_path(arena, arena_printf(arena, "layouts/%s%s", name, ending));
    if (!is_plain)
        fail_as(err, ERROR_USAGE, "a layout's name has 1 to %d bytes, no slash, and no dot first",
                LAYOUT_NAME_LIMIT);
    else if (!*path)
        fail(err, "layouts have no folder; set HOME or XDG_CONFIG_HOME");
    return is_plain && *path ? path : NULL;
}

void saved_layout_list(struct buffer *names)
{
    struct arena arena = {0};
    struct dirent **entries = NULL;
    int count = scandir(setting_path(&arena, "layouts"), &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct text name = text_of(entries[i]->d_name);
        if (name.data[0] != '.' && text_ends(name, ending))
            buffer_printf(names, "%.*s\n", (int)(name.size - strlen(ending)), name.data);
        free(entries[i]);
    }
    free((void *)entries);
    arena_free(&arena);
}

bool saved_layout_exists(const char *name)
{
    struct arena arena = {0};
    struct error unfit;
    const char *path = path_of(name, &arena, &unfit);
    bool exists = path && !file_is_absent(path);
    arena_free(&arena);
    return exists;
}

static bool fail_to_find(const char *name, struct error *err)
{
    struct buffer names = {0}, choices = {0};
    saved_layout_list(&names);
    for (struct text rest = buffer_text(&names); rest.size;) {
        buffer_add_string(&choices, choices.size ? ", " : "choose from ");
        buffer_add_text(&choices, text_split(&rest, '\n'));
    }
    error_set(err, ERROR_USAGE, "no layout is named '%s'; %s", name,
              choices.size ? buffer_string(&choices) : ":save-layout in the viewer makes one");
    buffer_free(&names);
    buffer_free(&choices);
    return false;
}

/* ---- Saving ---- */

/* A name from a trace must not begin a line of its own. */
static void write_line(const char *key, const char *value, struct buffer *out)
{
    if (!value || !*value)
        return;
    buffer_printf(out, "%s = ", key);
    buffer_add_safe(out, text_of(value));
    buffer_add_byte(out, '\n');
}

static void write_switch(const char *key, bool is_on, struct buffer *out)
{
    buffer_printf(out, "%s%s", is_on ? key : "", is_on ? "\n" : "");
}

/* The next run has the same ranks, but seldom the same hosts. */
static void pin_by_rank(const struct scene *scene, struct saved_layout *layout)
{
    const struct trace *trace = scene->model->trace;
    const struct view_options *options = &scene->model->options;
    for (size_t i = 0; i < options->pin_count; i++) {
        const struct row *row = &trace->rows[options->pins[i].view].items[options->pins[i].row];
        if (row->rank == NO_ID || row->thread_count != trace->ranks[row->rank].thread_count)
            return;
        ARRAY_PUSH(&layout->pins,
                   arena_printf(&layout->arena, "r%s", trace->ranks[row->rank].label));
    }
    layout->line.pins = (struct word_list){layout->pins.items, layout->pins.count};
}

static void write_layout(const struct scene *scene, struct buffer *out)
{
    const struct pane *pane = pane_at(scene->pane);
    const struct pane_state *state = &scene->panes[scene->pane];
    struct saved_layout layout = {.pane = pane->name,
                                  .query = scene->query,
                                  .search = scene->search,
                                  .what_if = scene->what_if};
    layout.line = scene_viewer_command(scene, &layout.arena);
    layout.line.view = view_name(scene->view);
    pin_by_rank(scene, &layout);
    layout.line.rows = scene->model->options.row_pattern; /* also if all of this run's rows pass */
    if (scene->pane == PANE_TABLES || scene->pane == PANE_REPORTS)
        layout.table = pane->name_choice(scene, state->choice);
    if (state->part) /* which is past the last after a step back */
        layout.part = arena_printf(&layout.arena, "%zu", MIN(state->part, 98) + 1);

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        write_line(texts[i].key, *text_of_layout(&layout, i), out);
    for (size_t i = 0; i < layout.line.pins.count; i++)
        write_line("pin", layout.line.pins.items[i], out);
    for (size_t i = 0; i < layout.line.opened.count; i++)
        write_line("open", layout.line.opened.items[i], out);
    write_switch("reverse", layout.line.reverse, out);
    write_switch("focus-pane", scene->focus == FOCUS_PANE, out);
    write_switch("chart", state->is_chart, out);
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        write_switch(switches[i].key, *((const bool *)scene + switches[i].offset), out);
    saved_layout_free(&layout);
}

bool saved_layout_save(const struct scene *scene, const char *name, struct error *err)
{
    struct arena arena = {0};
    struct buffer content = {0};
    const char *path = path_of(name, &arena, err);
    write_layout(scene, &content);
    bool ok = path &&
              (content.size <= SETTING_FILE_LIMIT || fail(err, "too many states are hidden")) &&
              file_save_private(path, buffer_text(&content), err);
    buffer_free(&content);
    arena_free(&arena);
    return ok;
}

/* ---- Loading ---- */

static bool read_line(void *context, struct setting_line line, struct error *err)
{
    struct saved_layout *layout = context;
    struct text key = text_trim(text_split(&line.text, '='));
    const char *value = arena_copy(&layout->arena, text_trim(line.text));
    struct suggestion near = {.typed = key};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        suggestion_offer(&near, texts[i].key);
        if (text_is(key, texts[i].key)) {
            *text_of_layout(layout, i) = *value ? value : NULL;
            return true;
        }
    }
    unsigned bit = text_is(key, "focus-pane") ? FOCUSES_PANE
                   : text_is(key, "chart")    ? SHOWS_CHART
                                              : 0;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        bit |= text_is(key, switches[i].key) ? 1U << i : 0;
    if (text_is(key, "pin"))
        ARRAY_PUSH(&layout->pins, value);
    else if (text_is(key, "open"))
        ARRAY_PUSH(&layout->opened, value);
    else if (!bit && !text_is(key, "reverse"))
        return near.best
                   ? fail(err, "'%.*s' is not known; did you mean '%s'?", TEXT_ARGS(key), near.best)
                   : fail(err, "'%.*s' is not known; remove the line", TEXT_ARGS(key));
    else if (*value)
        return fail(err, "'%.*s' takes no value; to turn it off, remove the line", TEXT_ARGS(key));
    layout->line.reverse |= text_is(key, "reverse");
    layout->switches |= bit;
    return true;
}

bool saved_layout_load(const char *name, struct saved_layout *layout, struct error *err)
{
    *layout = (struct saved_layout){0};
    struct buffer content = {0}, problems = {0};
    const char *path = path_of(name, &layout->arena, err);
    bool ok = path && (!file_is_absent(path) || fail_to_find(name, err)) &&
              setting_file_read(path, &content, err);
    if (ok)
        setting_lines_apply(path, buffer_text(&content), read_line, layout, &problems);
    if (problems.size)
        ok = fail(err, "%.*s", (int)strcspn(problems.data, "\n"), problems.data);
    layout->line.pins = (struct word_list){layout->pins.items, layout->pins.count};
    layout->line.opened = (struct word_list){layout->opened.items, layout->opened.count};
    buffer_free(&content);
    buffer_free(&problems);
    return ok;
}

void saved_layout_free(struct saved_layout *layout)
{
    free((void *)layout->pins.items);
    free((void *)layout->opened.items);
    arena_free(&layout->arena);
}

/* ---- Applying ---- */

enum view saved_layout_view(const struct saved_layout *layout, const struct scene *scene,
                            struct buffer *lacking)
{
    enum view view;
    if (!layout->line.view)
        return scene->view;
    if (view_parse(layout->line.view, &view) && scene->model->trace->rows[view].count)
        return view;
    lacking_add(lacking, "view", text_of(layout->line.view));
    return scene->view;
}

static bool choose_table(struct scene *scene, const char *name)
{
    for (size_t i = 0; i < pane_count_choices(scene); i++) {
        if (strcmp(pane_at(scene->pane)->name_choice(scene, i), name) == 0) {
            pane_choose(scene, i);
            return true;
        }
    }
    struct error unfit;
    if (scene->pane != PANE_TABLES || strlen(name) >= SPEC_LIMIT || !pivot_check(name, &unfit))
        return false;
    tables_pane_choose(scene, name);
    return true;
}

void saved_layout_set_panes(const struct saved_layout *layout, struct scene *scene,
                            struct buffer *lacking)
{
    size_t pane = 0;
    while (pane_at(pane) && !text_is_any_case(text_of(layout->pane), pane_at(pane)->name))
        pane++;
    if (pane_at(pane))
        scene->pane = (enum pane_id)pane;
    else if (layout->pane)
        lacking_add(lacking, "pane", text_of(layout->pane));
    if (layout->table && !choose_table(scene, layout->table))
        lacking_add(lacking, "table", text_of(layout->table));
    int64_t part;
    if (parse_integer(text_of(layout->part), &part) && part > 0)
        scene->panes[scene->pane].part = (size_t)part - 1;
    if (layout->query)
        snprintf(scene->query, sizeof scene->query, "%s", layout->query);
    snprintf(scene->what_if, sizeof scene->what_if, "%s", layout->what_if ? layout->what_if : "");
    snprintf(scene->search, sizeof scene->search, "%s", layout->search ? layout->search : "");
    scene->listed = NO_ID;
    scene->is_query_cancelled = false;
    scene->panes[scene->pane].is_chart = layout->switches & SHOWS_CHART;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        *((bool *)scene + switches[i].offset) = layout->switches >> i & 1;
    scene->focus = layout->switches & FOCUSES_PANE ? FOCUS_PANE : FOCUS_ROWS;
    scene_settle(scene);
}

struct buffer saved_layout_describe_lack(const char *name, const struct buffer *lacking)
{
    struct buffer text = {0};
    buffer_printf(&text, "This trace lacks part of the layout '%s': %.1000s", name,
                  buffer_string(lacking));
    return text;
}
