/* The parts of the screen, and what they share. A new part is a file, and a line in the table in
 * frame.c; a new kind of band is a file, and a line in the table in bands.c. */
#ifndef LAYUP_RENDER_PARTS_H
#define LAYUP_RENDER_PARTS_H
#include "layup/render/frame.h"

struct frame {
    const struct scene *scene;
    const struct results *results;
    struct grid *grid;
};

struct screen_element {
    void (*draw)(const struct frame *frame);
    const struct job *job; /* or NULL */
};

extern const struct screen_element title_element, strip_element, axis_element, bands_element,
    legend_element, cursor_line_element, pane_element, busy_element, path_element,
    findings_hint_element;

struct band_painter {
    struct job job; /* computes all the visible bands of this kind */
    void (*draw_label)(const struct scene *scene, size_t band, struct pen *pen);
    /* `value` is the job's, and may be for an earlier scene. */
    void (*draw)(const struct frame *frame, const void *value, size_t band, struct rect area);
};

/* A hash of the window and of where the bands are; 0 if none of this kind is visible. */
uint64_t painter_key(const struct scene *scene, enum band_kind kind);
void draw_colour_key(const struct frame *frame);

extern const struct band_painter row_painter, stack_painter, counter_painter;
extern const struct band_painter *const band_painters[BAND_KIND_COUNT];

/* The window of the bars on the screen, which lags the scene's while new ones are computed. */
struct range rows_shown_window(const struct frame *frame);

struct layout layout_of(const struct scene *scene);
struct rect pane_content(const struct scene *scene);

static inline bool pane_has_cursor(const struct scene *scene)
{
    return scene->is_interactive && scene->focus == FOCUS_PANE;
}

/* Round times along a line, and a mark among them that never takes a digit's place. */
void draw_ticks(const struct scene *scene, struct grid *grid, struct rect area,
                struct range window);
void draw_pointer(const struct scene *scene, struct grid *grid, int x, int y, uint32_t glyph);

/* A job's latest result, whichever scene it was for. */
const struct result *results_of(const struct results *results, const struct job *job);
/* The same, but NULL unless it was for this frame's scene. */
const struct result *frame_result(const struct frame *frame, const struct job *job);

/* The start of a job's key: a hash of the scene's window and its choice of rows. */
uint64_t selection_key(const struct scene *scene);

static inline struct style role_style(const struct scene *scene, enum role role)
{
    return scene->model->theme->roles[role];
}

static inline struct style cursor_style(const struct scene *scene, bool is_at_cursor,
                                        enum role otherwise)
{
    return role_style(scene, is_at_cursor && pane_has_cursor(scene) ? ROLE_SELECTED : otherwise);
}

/* How many lines draw_paragraph() takes. */
int paragraph_height(const char *text, int width);

/* Wraps text at spaces, from a line of the area on. Gives the line after it. */
int draw_paragraph(struct grid *grid, struct rect area, int line, const char *text,
                   struct style style);

/* A moment, in the unit that suits `scale`, with as many decimals as `resolution` needs. */
struct short_text format_moment(int64_t ns, int64_t scale, int64_t resolution);
#endif
