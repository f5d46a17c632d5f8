#include "frame_fixture.h"

#include "render/model/palette.h"

void set_up(struct fixture *fixture, struct store *store, enum colour_depth depth)
{
    struct error err;
    struct buffer problems = {0};
    *fixture = (struct fixture){.store = store, .theme = theme_load(NULL, depth, &problems, &err)};
    require(fixture->theme && problems.size == 0);
    struct view_model_request request = {document_new(store), fixture->theme, true, "test",
                                         .jobs = 3};
    fixture->view_model = view_model_new(&request);
    document_unref(request.document);
    struct range run = {0, store_trace(store)->span};
    fixture->scene = scene_new(fixture->view_model, run, VIEW_RANK_THREAD, 105, 4);
}

void tear_down(struct fixture *fixture)
{
    grid_free(&fixture->grid);
    results_free(&fixture->results);
    view_model_unref(fixture->view_model);
    theme_unref(fixture->theme);
}

void render(struct fixture *fixture)
{
    struct error err;
    scene_settle(&fixture->scene);
    require_ok(frame_render(&fixture->scene, &fixture->results, &fixture->grid, &err), &err);
}

const struct cell *bar_cell(const struct fixture *fixture, int column, int line)
{
    struct rect bars = fixture->scene.layout.bars;
    return grid_at(&fixture->grid, bars.x + column, bars.y + line);
}

int colour(const struct fixture *fixture, const char *state)
{
    return paint_of_state(fixture->view_model, trace_find_state(fixture->view_model->trace, state))
        ->colour;
}
