/* The lines of the Detail pane, wrapped to its width as they are added. Texts are copied, but a
 * rule's title is borrowed. */
#ifndef LAYUP_RENDER_PANES_DETAIL_WRITER_H
#define LAYUP_RENDER_PANES_DETAIL_WRITER_H
#include "layup/analysis/run_queue.h"
#include "layup/render/scene.h"

enum { LABEL_WIDTH = 12 };

struct line {
    const char *label; /* or NULL */
    const char *text;
    const char *name;          /* drawn after the text, shortened; or NULL */
    const char *field, *whole; /* for tabulate(), neither wrapped nor shortened; or NULL */
    enum role role;
    bool is_rule;
    uint32_t swatch; /* a state, or NO_ID */
    size_t target;   /* where Enter goes, counted from 1; or 0 */
};

struct detail_lines {
    ARRAY(struct line) lines;
    ARRAY(struct evidence) targets;
    struct arena arena;
};

struct writer {
    struct detail_lines *content;
    const struct scene *scene;
    const struct trace *trace;
    struct store_reader *reader;
    int width;
    struct error *err;
};

static const struct line plain_line = {.role = ROLE_TEXT, .swatch = NO_ID};

void detail_add_wrapped(const struct writer *writer, struct line line, struct text text);
void detail_add_field(const struct writer *writer, const char *label, const char *text);
void detail_add_rule(const struct writer *writer, const char *title);
size_t detail_add_target(const struct writer *writer, struct evidence evidence);
void detail_add_name(const struct writer *writer, uint32_t kind);
void detail_add_moment(const struct writer *writer, const char *label, int64_t time);
void detail_add_cpu_wait(const struct writer *writer, const struct wait_story *wait);
#endif
