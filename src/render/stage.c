#include "layup/render/stage.h"

#include "labels.h"
#include "layup/analysis/pivot.h"
#include "layup/base/workers.h"
#include "lineup.h"
#include "palette.h"
#include "stored_states.h"

static atomic_uint generations;

/* NULL for NULL. Clears `ok` without memory. */
static void *copy_of(const void *items, size_t count, size_t size, bool *ok)
{
    void *copy = items ? allocate(count, size) : NULL;
    if (copy)
        memcpy(copy, items, count * size);
    *ok &= copy || !items;
    return copy;
}

/* Makes the stage the owner of all that its arrangement points to, also when it fails. */
static bool adopt(struct stage *stage, const struct arrangement *given)
{
    const struct trace *trace = stage->trace;
    struct arrangement *own = &stage->arrangement;
    bool ok = true;
    *own = *given;
    own->row_pattern = copy_of(given->row_pattern, text_of(given->row_pattern).size + 1, 1, &ok);
    own->hidden_states = copy_of(given->hidden_states, trace->state_count, sizeof(bool), &ok);
    own->sort.rows =
        copy_of(given->sort.rows, trace->rows[given->sort.view].count, sizeof(uint32_t), &ok);
    own->fit.oddness = copy_of(given->fit.oddness, trace->rows[given->fit.view].count,
                               sizeof(struct oddness), &ok);
    for (size_t i = 0; i < own->open_stack_count; i++)
        stack_plan_hold(own->open_stacks[i]);

    stage->generation = atomic_fetch_add(&generations, 1);
    stage->theme = own->theme;
    stage->look.depth = own->theme->depth;
    stage->hidden_states = own->hidden_states;
    return ok;
}

/* `earlier` is a stage of the same store whose work may be used again, or NULL. */
static bool line_up_view(struct stage *stage, const struct stage *earlier, enum view view)
{
    struct lineup *lineup = &stage->lineups[view];
    const struct lineup *before = earlier ? &earlier->lineups[view] : NULL;
    const char *pattern = stage->arrangement.row_pattern;
    bool ok = true;
    size_t matches;
    if (before && text_is(text_of(pattern), text_of(earlier->arrangement.row_pattern).data)) {
        lineup->shown_rows =
            copy_of(before->shown_rows, stage->trace->rows[view].count, sizeof(bool), &ok);
        lineup->label_width = before->label_width;
        lineup->name_width = before->name_width;
    } else {
        lineup->shown_rows = pattern ? rows_matching(stage->trace, view, pattern, &matches) : NULL;
        ok = lineup->shown_rows || !pattern;
        labels_measure(lineup, stage->trace, view);
    }
    return ok && line_up(lineup, stage, view);
}

static bool arrange(struct stage *stage, const struct stage *earlier,
                    const struct arrangement *arrangement)
{
    if (!adopt(stage, arrangement))
        return false;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (!line_up_view(stage, earlier, view))
            return false;
    bool has_same_theme = earlier && earlier->theme == stage->theme;
    stage->palette = palette_new(stage, has_same_theme ? earlier->palette : NULL);
    return stage->palette != NULL;
}

static bool furnish(struct stage *stage, const struct stage_request *request)
{
    if (trace_has_only_tables(stage->trace)) {
        stage->stored = stored_states_new(stage->trace);
        if (!stage->stored)
            return false;
        stage->trace = &stage->stored->trace;
    }
    for (size_t i = 0; i < stage->trace->kind_count; i++)
        if (stage->trace->kinds[i].flags & (KIND_CONTINUED | KIND_CONTINUES))
            stage->has_pieces = true;

    size_t matches;
    const char *pattern = request->hide_pattern;
    bool *hidden = pattern ? states_matching(stage->trace, pattern, &matches) : NULL;
    struct arrangement arrangement = {request->theme, BY_STATE, request->row_pattern,
                                      .hidden_states = hidden};
    bool ok = (hidden || !pattern) && arrange(stage, NULL, &arrangement);
    free(hidden);
    return ok;
}

static struct stage *out_of_memory(struct stage *stage, struct error *err)
{
    stage_free(stage);
    (void)fail_memory(err);
    return NULL;
}

struct stage *stage_new(const struct stage_request *request, struct error *err)
{
    struct stage *stage = allocate(1, sizeof *stage);
    if (!stage)
        return out_of_memory(NULL, err);
    *stage = (struct stage){
        .origin = stage,
        .is_connected = request->is_connected,
        .store = request->store,
        .trace = store_trace(request->store),
        .look.has_unicode = request->has_unicode,
        .title = request->title,
        .jobs = request->jobs ? request->jobs : workers_default(),
    };
    return furnish(stage, request) ? stage : out_of_memory(stage, err);
}

struct stage *stage_rearranged(const struct stage *stage, const struct arrangement *arrangement,
                               struct error *err)
{
    struct stage *copy = allocate(1, sizeof *copy);
    if (!copy)
        return out_of_memory(NULL, err);
    *copy = *stage;
    copy->palette = NULL;
    memset(copy->lineups, 0, sizeof copy->lineups);
    return arrange(copy, stage, arrangement) ? copy : out_of_memory(copy, err);
}

void stage_free(struct stage *stage)
{
    if (!stage)
        return;
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        free(stage->lineups[view].bands);
        free(stage->lineups[view].shown_rows);
        free(stage->lineups[view].band_of_row);
    }
    struct arrangement *arrangement = &stage->arrangement;
    free((void *)arrangement->row_pattern);
    free((void *)arrangement->hidden_states);
    free((void *)arrangement->sort.rows);
    free((void *)arrangement->fit.oddness);
    for (size_t i = 0; i < arrangement->open_stack_count; i++)
        stack_plan_release(arrangement->open_stacks[i]);
    palette_free(stage->palette);
    if (stage->origin == stage)
        stored_states_free(stage->stored);
    free(stage);
}

const struct stack_plan *stage_open_stack(const struct stage *stage, uint32_t thread)
{
    for (size_t i = 0; i < stage->arrangement.open_stack_count; i++)
        if (stage->arrangement.open_stacks[i]->thread == thread)
            return stage->arrangement.open_stacks[i];
    return NULL;
}

bool band_holds(const struct stage *stage, const struct band *band, const struct interval *interval)
{
    return band->kind != BAND_STACK ||
           (interval->depth == band->depth &&
            stack_plan_line(stage_open_stack(stage, band->thread), interval) == band->line);
}

const char *colouring_name(enum colouring colouring)
{
    static const char *const names[COLOURING_COUNT] = {"state", "category", "cpu", "thread"};
    return names[colouring];
}

bool can_colour_by(const struct trace *trace, enum colouring colouring)
{
    return colouring == BY_CPU ? trace->rows[VIEW_NODE_CPU].count > 0
                               : colouring != BY_CATEGORY || trace->category_count > 1;
}
