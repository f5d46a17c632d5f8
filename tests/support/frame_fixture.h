/* A scene of 105x4 cells in the default theme, drawn without a terminal. */
#ifndef TESTS_SUPPORT_FRAME_FIXTURE_H
#define TESTS_SUPPORT_FRAME_FIXTURE_H
#include "layup/render/frame.h"
#include "testing.h"

#define HEADER "rank,thread,cpu,state,start_ns,end_ns\n"

struct fixture {
    struct store *store;
    struct theme *theme;
    const struct view_model *view_model;
    struct scene scene;
    struct results results;
    struct grid grid;
};

void set_up(struct fixture *fixture, struct store *store, enum colour_depth depth);
void tear_down(struct fixture *fixture);
void render(struct fixture *fixture);
const struct cell *bar_cell(const struct fixture *fixture, int column, int line);
int colour(const struct fixture *fixture, const char *state);
#endif
