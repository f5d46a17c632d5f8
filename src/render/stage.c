#include "layup/render/stage.h"

#include "layup/analysis/pivot.h"
#include "layup/base/workers.h"
#include "palette.h"
#include "parts.h"
#include "stored_states.h"

static bool line_up(struct lineup *lineup, const struct trace *trace, enum view view,
                    const char *pattern)
{
    const struct rows *rows = &trace->rows[view];
    size_t matches;
    if (pattern) {
        lineup->shown_rows = rows_matching(trace, view, pattern, &matches);
        if (!lineup->shown_rows)
            return false;
    }
    lineup->bands = allocate(rows->count, sizeof *lineup->bands);
    if (!lineup->bands)
        return false;

    for (uint32_t i = 0; i < rows->count; i++) {
        if (lineup->shown_rows && !lineup->shown_rows[i])
            continue;
        lineup->bands[lineup->count++] = (struct band){BAND_ROW, i};
        int label = text_columns(text_of(rows->items[i].label));
        int name = text_columns(text_of(row_shown_name(&rows->items[i])));
        lineup->label_width = MAX(lineup->label_width, label);
        lineup->name_width = MAX(lineup->name_width, name);
    }
    return true;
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
    if (request->hide_pattern) {
        stage->hidden_states = states_matching(stage->trace, request->hide_pattern, &matches);
        if (!stage->hidden_states)
            return false;
    }
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (!line_up(&stage->lineups[view], stage->trace, view, request->row_pattern))
            return false;
    stage->palette = palette_new(stage->trace, stage->theme, stage->hidden_states);
    return stage->palette != NULL;
}

struct stage *stage_new(const struct stage_request *request, struct error *err)
{
    static atomic_uint generations;
    struct stage *stage = allocate(1, sizeof *stage);
    if (stage) {
        *stage = (struct stage){
            .generation = atomic_fetch_add(&generations, 1),
            .is_connected = request->is_connected,
            .store = request->store,
            .trace = store_trace(request->store),
            .theme = request->theme,
            .look = {request->theme->depth, request->has_unicode},
            .title = request->title,
            .jobs = request->jobs ? request->jobs : workers_default(),
        };
        if (furnish(stage, request))
            return stage;
    }
    stage_free(stage);
    (void)fail_memory(err);
    return NULL;
}

void stage_free(struct stage *stage)
{
    if (!stage)
        return;
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        free(stage->lineups[view].bands);
        free(stage->lineups[view].shown_rows);
    }
    palette_free(stage->palette);
    stored_states_free(stage->stored);
    free(stage->hidden_states);
    free(stage);
}
