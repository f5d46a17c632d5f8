/* The interval under the cursor, and the line that describes it. */
#include "palette.h"
#include "parts.h"

#include <stdio.h>

struct search {
    const struct scene *scene;
    const struct row *row;
    struct store_reader *reader;
    struct pick *pick;
};

static void consider(const struct search *search, uint32_t thread, const struct interval *interval)
{
    const struct stage *stage = search->scene->stage;
    int32_t cpu = search->row->cpu;
    if (stage->palette->of_kind[interval->kind] != PAINT_IDLE &&
        (cpu == NO_CPU || stage->trace->kinds[interval->kind].cpu == cpu))
        *search->pick = (struct pick){true, thread, *interval};
}

static bool look_at_cursor(const struct search *search, uint32_t thread, struct error *err)
{
    const struct interval *stack;
    size_t depth;
    if (!store_stack_at(search->reader, thread, search->scene->cursor_time, &stack, &depth, err))
        return false;
    if (depth)
        consider(search, thread, &stack[depth - 1]);
    return true;
}

static bool look_in_cell(const struct search *search, uint32_t thread, struct error *err)
{
    const struct scene *scene = search->scene;
    size_t column = (size_t)scene_cursor_column(scene);
    size_t width = (size_t)MAX(scene->layout.bars.width, 1);
    int64_t from = range_edge(scene->window, column, width);
    int64_t to = range_edge(scene->window, column + 1, width);

    uint64_t index;
    struct interval interval;
    bool found;
    if (!store_index_at(search->reader, thread, from, &index, err) ||
        !store_find(search->reader, thread, index, FORWARD, NULL, &interval, &found, err))
        return false;
    if (found && interval.begin <= to)
        consider(search, thread, &interval);
    return true;
}

bool scene_pick(const struct scene *scene, const atomic_bool *cancel, struct pick *pick,
                struct error *err)
{
    *pick = (struct pick){0};
    if (scene_lineup(scene)->count == 0)
        return true;
    const struct row *row = scene_row(scene, scene->cursor_band);
    struct search search = {scene, row, store_take_reader(scene->stage->store, cancel, err), pick};

    bool ok = search.reader != NULL;
    for (size_t i = 0; ok && !pick->is_found && i < row->thread_count; i++)
        ok = look_at_cursor(&search, row->threads[i], err);
    for (size_t i = 0; ok && !pick->is_found && i < row->thread_count; i++)
        ok = look_in_cell(&search, row->threads[i], err);
    store_give_back(search.reader);
    return ok;
}

static uint64_t pick_key(const struct scene *scene)
{
    uint64_t key = hash_number((uint64_t)scene->cursor_time, selection_key(scene));
    key = hash_number((uint64_t)scene->layout.bars.width, key);
    return scene->layout.pick.height ? hash_number(scene->cursor_band, key) : 0;
}

static void *compute_pick(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct pick *pick = job_allocate(sizeof *pick, err);
    if (pick && !scene_pick(scene, cancel, pick, err)) {
        free(pick);
        return NULL;
    }
    return pick;
}

static const struct job pick_job = {pick_key, compute_pick, free};

static void describe_place(struct pen *pen, const struct trace *trace, const struct pick *pick)
{
    const struct thread *thread = &trace->threads[pick->thread];
    int32_t cpu = trace->kinds[pick->interval.kind].cpu;
    char text[200];

    snprintf(text, sizeof text, "rank %s", trace->ranks[thread->rank].label);
    pen_if_room(pen, 3, text);
    snprintf(text, sizeof text, "thread %s", thread->label);
    pen_if_room(pen, 2, text);
    const char *node = trace->nodes[thread->node].label;
    snprintf(text, sizeof text, "%s %s", is_digit(*node) ? "node" : "on", node);
    if (trace->names_nodes)
        pen_if_room(pen, 2, text);
    snprintf(text, sizeof text, "cpu %d", cpu);
    if (cpu != NO_CPU)
        pen_if_room(pen, 2, text);
    if (*thread->device)
        pen_if_room(pen, 2, thread->device);
}

static const char *piece_note(uint32_t flags)
{
    if (flags & KIND_CONTINUED)
        return flags & KIND_CONTINUES ? "(middle piece)" : "(final piece)";
    return flags & KIND_CONTINUES ? "(begin piece)" : NULL;
}

static void describe(struct pen *pen, const struct scene *scene, const struct pick *pick)
{
    const struct trace *trace = scene->stage->trace;
    const struct interval *interval = &pick->interval;
    const struct kind *kind = &trace->kinds[interval->kind];
    int64_t length = interval->end - interval->begin;

    pen_swatch(pen, scene->stage, kind->state);
    struct pen name = *pen;
    name.style = role_style(scene, ROLE_HEADING);
    name.end = MIN(pen->end, pen->x + MAX(pen_room(pen) / 3, pen_room(pen) - 84));
    pen_text(&name, trace->states[kind->state].name);
    pen->x = name.x;

    pen_if_room(pen, 3, format_duration(length).text);
    const char *piece = piece_note(kind->flags);
    if (piece)
        pen_if_room(pen, 1, piece);
    if (kind->flags & KIND_UNFINISHED)
        pen_if_room(pen, 1, "(unfinished)");
    char times[100];
    snprintf(times, sizeof times, "%s – %s",
             format_moment(interval->begin, interval->end, length / 1000).text,
             format_moment(interval->end, interval->end, length / 1000).text);
    pen_if_room(pen, 3, times);
    describe_place(pen, trace, pick);
}

static void draw_pick(const struct frame *frame)
{
    const struct scene *scene = frame->scene;
    const struct result *result = frame_result(frame, &pick_job);
    if (!result || scene_lineup(scene)->count == 0)
        return;
    const struct pick *pick = result->value;
    struct pen pen = pen_in(frame->grid, scene->layout.pick, 0, role_style(scene, ROLE_TEXT));
    pen_text(&pen, " ");

    if (!pick) {
        pen.style = role_style(scene, ROLE_ERROR);
        pen_text(&pen, result->failure.message);
    } else if (pick->is_found) {
        describe(&pen, scene, pick);
    } else {
        int64_t time = scene->cursor_time, resolution = range_length(scene->window) / 1000;
        pen.style = role_style(scene, ROLE_FAINT);
        pen_printf(&pen, "  nothing on %s at %s", scene_row(scene, scene->cursor_band)->label,
                   format_moment(time, scene->window.to, resolution).text);
    }
}

const struct part pick_part = {draw_pick, &pick_job};
