/* The Detail pane: all that is known of the interval and the instants at the cursor. */
#include "detail_writer.h"
#include "layup/analysis/arrow_ends.h"
#include "layup/render/find.h"
#include "layup/render/pane.h"
#include "layup/trace/attributes.h"
#include "panes.h"
#include "render/model/palette.h"
#include "render/scene/at_cursor.h"
#include "render/widgets/table_view.h"

#include <inttypes.h>

enum { STACK_LIMIT = 1000 };

static void add_times(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    const struct interval *interval = &at_cursor->interval;
    uint32_t flags = writer->trace->kinds[interval->kind].flags;
    detail_add_field(writer, "inclusive", format_duration(interval->end - interval->begin).text);
    detail_add_field(writer, "exclusive", format_duration(interval->exclusive).text);
    detail_add_moment(writer, "begin", interval->begin);
    detail_add_moment(writer, "end", interval->end);
    if (flags & KIND_UNFINISHED)
        detail_add_field(writer, "", "(unfinished)");
    if (piece_note(flags))
        detail_add_field(writer, "", piece_note(flags));
    detail_add_moment(writer, "file's time",
                      interval->begin - writer->trace->threads[at_cursor->thread].shift);
}

static void add_place(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    const struct trace *trace = writer->trace;
    const struct thread *thread = &trace->threads[at_cursor->thread];
    const struct kind *kind = &trace->kinds[at_cursor->interval.kind];
    const struct rank *rank = &trace->ranks[thread->rank];
    struct arena *arena = &writer->content->arena;
    if (kind->category)
        detail_add_field(writer, "category", trace->categories[kind->category]);
    if (trace->names_nodes)
        detail_add_field(writer, "node", trace->nodes[thread->node].label);
    detail_add_field(writer, "rank", arena_printf(arena, "%s  %s", rank->label, rank->name));
    detail_add_field(writer, "thread", arena_printf(arena, "%s  %s", thread->label, thread->name));
    if (kind->cpu != NO_CPU)
        detail_add_field(writer, "cpu", arena_printf(arena, "%d", kind->cpu));
    if (*thread->device)
        detail_add_field(writer, "device", thread->device);
}

static void add_typed_fields(const struct writer *writer, const struct detail *detail)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (detail_has(detail, field))
            detail_add_field(
                writer, field_name(field),
                arena_printf(&writer->content->arena, "%" PRId64, detail->fields[field]));
}

/* A reader may keep as an attribute what it also made a typed field of. */
static bool repeats_field(const struct detail *detail, struct text name, struct text value)
{
    int64_t number;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (detail_has(detail, field) && text_is(name, field_name(field)))
            return parse_integer(value, &number) && number == detail->fields[field];
    return false;
}

static bool add_attributes(const struct writer *writer, uint32_t thread, uint64_t reference)
{
    struct detail detail = {0};
    if (reference && !store_detail(writer->reader, thread, reference, &detail, writer->err))
        return false;
    add_typed_fields(writer, &detail);
    struct buffer name = {0}, value = {0};
    while (attributes_next(&detail.attributes, &name, &value))
        if (!repeats_field(&detail, buffer_text(&name), buffer_text(&value)))
            detail_add_field(writer, buffer_string(&name), buffer_string(&value));
    buffer_free(&name);
    buffer_free(&value);
    return true;
}

static void add_stack_entry(const struct writer *writer, uint32_t thread,
                            const struct interval *interval, enum role role)
{
    struct detail_lines *content = writer->content;
    struct evidence evidence = ANY_EVIDENCE;
    evidence.hit = (struct hit){true, thread, *interval};
    struct line line = {.role = role,
                        .swatch = trace_state_of(writer->trace, interval->kind),
                        .target = detail_add_target(writer, evidence)};
    struct short_text length = format_duration(interval->end - interval->begin);
    line.text = arena_printf(&content->arena, "%10s  ", length.text);
    line.name = writer->trace->states[line.swatch].shown_name;
    line.whole = arena_printf(&content->arena, "%s  %s", length.text, line.name);
    ARRAY_PUSH(&content->lines, line);
}

static bool add_stack(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    const struct interval *stack, *own = &at_cursor->interval;
    size_t depth;
    if (!store_stack_at(writer->reader, at_cursor->thread, own->begin, &stack, &depth, writer->err))
        return false;
    size_t first = depth > STACK_LIMIT ? depth - STACK_LIMIT : 0;
    detail_add_rule(writer, first ? "stack, its innermost part" : "stack, outermost first");
    for (size_t i = first; i < depth; i++)
        if (stack[i].index < own->index && stack[i].end >= own->end)
            add_stack_entry(writer, at_cursor->thread, &stack[i], ROLE_TEXT);
    add_stack_entry(writer, at_cursor->thread, own, ROLE_HEADING);
    return true;
}

static void add_arrow(const struct writer *writer, const struct matched_end *end)
{
    const struct arrow *arrow = &end->arrow;
    struct evidence evidence = ANY_EVIDENCE;
    evidence.has_arrow = true;
    evidence.is_at_head = !end->is_head;
    evidence.arrow = *arrow;
    struct line line = plain_line;
    line.target = detail_add_target(writer, evidence);

    struct buffer text = {0};
    buffer_printf(
        &text, "%s %s %s, %s", arrow_type_name(arrow->type), end->is_head ? "from" : "to",
        thread_title(writer->trace, (end->is_head ? arrow->tail : arrow->head).thread).text,
        format_duration(arrow->head.time - arrow->tail.time).text);
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if ((field == FIELD_TAG || field == FIELD_BYTES) && detail_has(&arrow->detail, field))
            buffer_printf(&text, ", %s %" PRId64, field_name(field), arrow->detail.fields[field]);
    detail_add_wrapped(writer, line, buffer_text(&text));
    buffer_free(&text);
}

static bool add_arrows(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    struct arrow_ends ends;
    bool ok = ends_of_interval(writer->reader,
                               &(struct hit){true, at_cursor->thread, at_cursor->interval}, &ends,
                               writer->err);
    if (ok && ends.list.count)
        detail_add_rule(writer, ends.has_more ? "the first arrows" : "arrows");
    for (size_t i = 0; ok && i < ends.list.count; i++)
        add_arrow(writer, &ends.list.items[i]);
    free(ends.list.items);
    return ok;
}

static bool add_last_arrival(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    struct hit hit = {true, at_cursor->thread, at_cursor->interval};
    struct evidence evidence = ANY_EVIDENCE;
    if (!scene_last_arrival(writer->scene, &hit, NULL, &evidence.arrow, &evidence.has_arrow,
                            writer->err))
        return false;
    if (!evidence.has_arrow)
        return true;

    struct arrow_point last = evidence.arrow.tail;
    struct line line = plain_line;
    line.label = line.field = "waited for";
    const char *text = "nobody: it came last";
    if (last.thread != hit.thread) {
        line.target = detail_add_target(writer, evidence);
        text = arena_printf(&writer->content->arena, "%s, %s %s",
                            thread_title(writer->trace, last.thread).text,
                            format_duration(llabs(last.time - hit.interval.begin)).text,
                            last.time < hit.interval.begin ? "earlier" : "later");
    }
    detail_add_wrapped(writer, line, text_of(text));
    return true;
}

static bool add_interval(const struct writer *writer, const struct cursor_hit *at_cursor)
{
    detail_add_name(writer, at_cursor->interval.kind);
    add_times(writer, at_cursor);
    if (!add_last_arrival(writer, at_cursor))
        return false;
    add_place(writer, at_cursor);
    if (!trace_is_derived(writer->trace, at_cursor->interval.kind) && !add_stack(writer, at_cursor))
        return false;
    if (at_cursor->interval.detail)
        detail_add_rule(writer, "attributes");
    return add_attributes(writer, at_cursor->thread, at_cursor->interval.detail) &&
           add_arrows(writer, at_cursor);
}

/* The wait at the cursor, or else the interval there and the wait that it ended. */
static bool add_subject(const struct writer *writer, const struct cursor_hit *at_cursor,
                        const atomic_bool *cancel)
{
    struct wait_story wait;
    bool ok = wait_at_cursor(writer->scene, cancel, &wait, writer->err);
    if (ok && !wait.is_found && at_cursor->is_found)
        ok = add_interval(writer, at_cursor) &&
             wait_story_at(writer->scene->model->store, at_cursor->thread,
                           at_cursor->interval.begin - 1, cancel, &wait, writer->err);
    if (ok && wait.is_found)
        detail_add_cpu_wait(writer, &wait);
    holders_free(&wait.holders);
    return ok;
}

static bool add_instants(const struct writer *writer)
{
    struct near_instants near;
    bool ok = instants_at_cursor(writer->scene, writer->reader, &near, writer->err);
    for (size_t i = 0; ok && i < near.count; i++) {
        detail_add_rule(writer, "instant");
        detail_add_name(writer, near.items[i].kind);
        detail_add_moment(writer, "at", near.items[i].time);
        ok = add_attributes(writer, near.threads[i], near.items[i].detail);
    }
    if (ok && near.has_more)
        detail_add_rule(writer, "zoom in for more instants");
    return ok;
}

static uint64_t detail_key(const struct scene *scene)
{
    if (scene->layout.pane.height == 0 || scene->pane != PANE_DETAIL)
        return 0;
    return hash_number((uint64_t)scene->layout.pane.width, cursor_key(scene));
}

static void release_detail(void *value)
{
    struct detail_lines *content = value;
    free(content->lines.items);
    free(content->targets.items);
    arena_free(&content->arena);
    free(content);
}

static void *compute_detail(const struct scene *scene, const atomic_bool *cancel, struct error *err)
{
    struct cursor_hit at_cursor;
    struct detail_lines *content =
        scene_cursor_hit(scene, cancel, &at_cursor, err) ? xcalloc(1, sizeof *content) : NULL;
    if (!content)
        return NULL;
    struct writer writer = {content,
                            scene,
                            scene->model->trace,
                            store_take_reader(scene->model->store, cancel),
                            pane_content(scene).width - 1,
                            err};
    bool ok = add_subject(&writer, &at_cursor, cancel) && add_instants(&writer);
    store_give_back(writer.reader);
    if (ok)
        return content;
    release_detail(content);
    return NULL;
}

static void draw_detail(const struct scene *scene, const void *value, struct grid *grid,
                        struct rect area)
{
    const struct detail_lines *content = value;
    const struct pane_state *state = &scene->panes[scene->pane];
    if (content->lines.count == 0)
        draw_paragraph(grid, area, 1, "Nothing is at the cursor.", role_style(scene, ROLE_FAINT));
    size_t at = state->top;
    for (int y = 0; y < area.height && at < content->lines.count; y++, at++) {
        const struct line *line = &content->lines.items[at];
        struct pen pen = pen_in(grid, area, y, cursor_style(scene, at == state->row, ROLE_FAINT));
        pen.end--;
        if (line->is_rule) {
            draw_rule(&pen, scene, line->text);
            continue;
        }
        if (line->label)
            pen_field(&pen, line->label, LABEL_WIDTH, TO_LEFT);
        if (line->swatch != NO_ID)
            pen_swatch(&pen, scene->model, line->swatch);
        pen.style = cursor_style(scene, at == state->row, line->role);
        pen_text(&pen, line->text);
        if (line->name)
            pen_name(&pen, line->name);
    }
    draw_scroll_marks(scene, grid, area, state->top > 0, at < content->lines.count);
}

static void limit_detail(const void *value, struct rect area, struct pane_state *state)
{
    const struct detail_lines *content = value;
    state->column = 0;
    follow_cursor(&state->row, &state->top, content->lines.count, area.height);
}

static bool target_at_cursor(const struct scene *scene, const void *value,
                             const struct pane_state *state, struct evidence *evidence)
{
    (void)scene;
    const struct detail_lines *content = value;
    size_t target = content->lines.count ? content->lines.items[state->row].target : 0;
    if (target)
        *evidence = content->targets.items[target - 1];
    return target != 0;
}

static bool click_detail(const void *value, struct rect area, struct pane_state *state, int x,
                         int y)
{
    (void)value;
    (void)x;
    state->row = state->top + (size_t)MAX(y - area.y, 0);
    return false;
}

static bool tabulate(const struct scene *scene, const void *value, struct pane_tables *out,
                     struct error *err)
{
    const struct detail_lines *content = value;
    if (content->lines.count == 0)
        return true;
    static const char *const columns[] = {"value", NULL};
    struct table *table = report_table("detail", content->lines.count, columns, err);
    if (!table_list_add(&out->tables, table))
        return false;
    table->row_count = 0;
    const char *section = "state";
    for (const struct line *line = content->lines.items;
         line < content->lines.items + content->lines.count; line++) {
        if (line->is_rule)
            section = line->text;
        if (line->is_rule || !line->whole)
            continue;
        table->rows[table->row_count].text =
            arena_copy(&table->arena, text_of(line->field ? line->field : section));
        *table_at(table, table->row_count++, 0) = text_value(table, line->whole);
    }
    (void)scene;
    return true;
}

const struct pane detail_pane = {
    .name = "Detail",
    .job = {detail_key, compute_detail, release_detail},
    .ignores_range = true,
    .draw = draw_detail,
    .limit = limit_detail,
    .evidence = target_at_cursor,
    .click = click_detail,
    .tabulate = tabulate,
};
