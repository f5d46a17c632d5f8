/* Actions that select a range, go to a time, go back, and keep marks and layouts. */
#include "actions.h"
#include "tui/app/bookmarks.h"
#include "tui/app/layouts.h"

#include <stdio.h>

void range_select(struct scene *scene, struct range range)
{
    scene->range.is_set = true;
    scene->range.is_growing = false;
    scene->range.anchor = range.from;
    scene->range.end = range.to;
}

static void act_range(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    if (!require_timeline(app))
        return;
    if (!scene->range.is_set || !scene->range.is_growing) {
        range_select(scene, (struct range){scene->cursor_time, scene->cursor_time});
        scene->range.is_growing = true;
    } else if (scene->range.anchor == scene->cursor_time) {
        scene->range.is_set = false;
        app_say(app, ROLE_BAR, "No range: move the cursor between its begin and its end");
    } else {
        range_select(scene, scene_focus_range(scene));
    }
}

/* "1.5 s" is one time, as the axis writes it. */
static bool take_time(struct text *rest, int64_t *time)
{
    struct text number = text_split(rest, ' ');
    *rest = text_trim(*rest);
    struct text after = *rest, word = text_split(&after, ' ');
    struct unit unit;
    if (!word.size || is_digit(word.data[0]) || !parse_unit(word, &unit))
        return parse_time(number, time);
    *rest = text_trim(after);
    return parse_in_unit(number, unit, time);
}

/* One time gives an empty range. Says what is wrong. */
static bool read_times(struct app *app, const char *words, struct range *times)
{
    struct text rest = text_of(words);
    bool ok = take_time(&rest, &times->from);
    *times = (struct range){ok ? times->from : 0, ok ? times->from : 0};
    if (!ok || (rest.size && !take_time(&rest, &times->to)) || rest.size) {
        app_say(app, ROLE_BAR_ERROR, "'%s' is not a time or two, such as 1.5s or 20ms 30ms", words);
        return false;
    }
    *times = (struct range){MIN(times->from, times->to), MAX(times->from, times->to)};
    struct range run = app->scene.model->trace->extent;
    if (times->from <= run.to && times->to >= run.from)
        return true;
    app_say(app, ROLE_BAR_ERROR, "That is outside the run, which lasts from %s to %s",
            format_time_exactly(run.from).text, format_time_exactly(run.to).text);
    return false;
}

static void go_to(struct app *app, const char *words)
{
    struct scene *scene = &app->scene;
    struct range times;
    if (!require_timeline(app) || !read_times(app, words, &times))
        return;
    app_remember_place(app);
    if (times.from < times.to)
        scene->window = times;
    else if (times.from < scene->window.from || times.from >= scene->window.to)
        scene_pan(scene, times.from - range_edge(scene->window, 1, 2));
    scene->cursor_time = range_edge(times, 1, 2);
}

static void select_times(struct app *app, const char *words)
{
    struct range times;
    if (!require_timeline(app) || !read_times(app, words, &times))
        return;
    if (times.from < times.to)
        range_select(&app->scene, times);
    else
        app_say(app, ROLE_BAR_ERROR, "A range needs two different times, such as 20ms 30ms");
}

static void act_retrace(struct app *app, int direction)
{
    if (!history_step(&app->history, &app->scene, direction > 0))
        app_say(app, ROLE_BAR, "No %s place", direction > 0 ? "later" : "earlier");
}

static void complete_mark(struct app *app, struct completions *completions)
{
    for (size_t i = 0; i < app->marks.list.count; i++)
        completions_offer(completions, app->marks.list.items[i].name);
}

/* "NAME: NOTE". The colon of a row's label, as in "3:1", has no space after it. */
static void set_mark(struct app *app, const char *words)
{
    const char *colon = strchr(words, ':');
    while (colon && colon[1] && colon[1] != ' ')
        colon = strchr(colon + 1, ':');
    colon = bookmarks_find(&app->marks, words) ? NULL : colon;
    const char *note = colon ? colon + 1 + strspn(colon + 1, " ") : NULL;
    char name[PROMPT_LIMIT];
    snprintf(name, sizeof name, "%.*s", colon ? (int)(colon - words) : (int)sizeof name - 1, words);
    struct error err;
    if (!require_timeline(app) || !app_require_whole(app))
        return;
    if (!bookmarks_change(&app->marks, name, note, &app->scene, &err))
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    else
        app_say(app, ROLE_BAR, "Marked '%s'%s", name, app->marks.path ? "" : ", until you quit");
}

static const struct bookmark *require_mark(struct app *app, const char *name)
{
    const struct bookmark *mark = bookmarks_find(&app->marks, name);
    if (!mark)
        app_say(app, ROLE_BAR_ERROR, "No mark is named '%s'", name);
    return mark;
}

static void remove_mark(struct app *app, const char *name)
{
    struct error err;
    if (!require_mark(app, name))
        return;
    if (bookmarks_change(&app->marks, name, NULL, NULL, &err))
        app_say(app, ROLE_BAR, "Removed the mark '%s'", name);
    else
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
}

static void go_to_mark(struct app *app, const char *name)
{
    const struct bookmark *mark = require_mark(app, name);
    if (!mark || !require_timeline(app))
        return;
    app_remember_place(app);
    place_visit(&mark->place, &app->scene);
    if (mark->note.size)
        app_say(app, ROLE_BAR, "%s: %.*s", name, TEXT_ARGS(mark->note));
}

static void ask_for_mark(struct app *app, const char *label, prompt_answer *accept)
{
    prompt_open(app, label, "", accept);
    app->prompt.complete = complete_mark;
    char *note = app->prompt.note;
    for (size_t i = 0, size = 0; i < app->marks.list.count && size < sizeof app->prompt.note; i++)
        size += (size_t)snprintf(note + size, sizeof app->prompt.note - size, "%s%s",
                                 i ? ", " : "Marks: ", app->marks.list.items[i].name);
}

static void act_mark(struct app *app, int unused)
{
    (void)unused;
    if (require_timeline(app))
        ask_for_mark(app, "Name this place (NAME: note):", set_mark);
}

static void act_go_to_mark(struct app *app, int unused)
{
    (void)unused;
    if (app->marks.list.count)
        ask_for_mark(app, "Go to mark:", go_to_mark);
    else
        app_say(app, ROLE_BAR, "This trace has no marks yet");
}

const struct action place_actions[] = {
    {"range", "Space", "Places", "Begin or end a range", .run = act_range, .usage = "FROM TO",
     .run_with = select_times},
    {"goto", "", "Places", "Go to a time or window", .usage = "TIME [TO]", .run_with = go_to},
    {"back", "u", "Places", "Back to before a jump", .run = act_retrace, .argument = -1},
    {"forward", "Ctrl-r", "Places", "Forward again", .run = act_retrace, .argument = 1},
    {"mark", "m", "Places", "Name and note this place", .run = act_mark, .usage = "NAME[: NOTE]",
     .run_with = set_mark, .complete = complete_mark},
    {"goto-mark", "'", "Places", "Go to a mark", .run = act_go_to_mark, .usage = "NAME",
     .run_with = go_to_mark, .complete = complete_mark},
    {"unmark", "", "Places", "Remove a mark", .usage = "NAME", .run_with = remove_mark,
     .complete = complete_mark},
    {"save-layout", "", "Views", "Keep view, sort and pane", .usage = "NAME",
     .run_with = app_save_layout, .complete = complete_layout},
    {"layout", "", "Views", "Apply a saved layout", .usage = "NAME", .run_with = app_apply_layout,
     .complete = complete_layout},
    {0},
};
