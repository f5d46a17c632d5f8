#include "ticks.h"

#include "render/grid/glyphs.h"

#include <inttypes.h>
#include <stdio.h>

struct short_text format_moment(int64_t ns, int64_t scale, int64_t resolution)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    int64_t unit_ns = 1;
    while (unit + 1 < COUNT_OF(units) && imaxabs(scale) / 1000 >= unit_ns) {
        unit++;
        unit_ns *= 1000;
    }
    int digits = 0;
    int64_t last_digit_ns = unit_ns;
    for (; last_digit_ns > MAX(resolution, 1); last_digit_ns /= 10)
        digits++;

    int64_t steps = (imaxabs(ns) + last_digit_ns / 2) / last_digit_ns;
    int64_t steps_in_unit = unit_ns / last_digit_ns;
    struct short_text result;
    /* With no digits the fraction is 0, which a precision of 0 prints as nothing. */
    snprintf(result.text, sizeof result.text, "%s%" PRId64 "%s%.*" PRId64 " %s",
             ns < 0 && steps ? "-" : "", steps / steps_in_unit, digits ? "." : "", digits,
             steps % steps_in_unit, units[unit]);
    return result;
}

/* The smallest of 1, 2, 5, 10, ... nanoseconds at which the labels keep clear of each other. */
static int64_t tick_step(struct range window, int64_t scale, int width)
{
    static const int factors[] = {1, 2, 5};
    enum { LABEL_MARGIN = 4, CLOSEST_TICKS = 10 };
    for (int64_t power = 1;; power *= 10) {
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            int64_t step = power * factors[i];
            size_t label = strlen(format_moment(scale, scale, step).text) + (window.from < 0);
            double cells = (double)step * width / (double)range_length(window);
            if (cells >= (double)MAX(label + LABEL_MARGIN, CLOSEST_TICKS) || step >= TIME_LIMIT / 4)
                return step;
        }
    }
}

static bool is_ascii_at(const struct grid *grid, int x, int y, uint32_t least, uint32_t most)
{
    return x >= 0 && x < grid->width && grid_at(grid, x, y)->character >= least &&
           grid_at(grid, x, y)->character <= most;
}

void draw_on_axis(struct grid *grid, int x, int y, uint32_t glyph, struct style style)
{
    bool is_before_unit =
        is_ascii_at(grid, x - 1, y, '0', '9') && is_ascii_at(grid, x + 1, y, 'a', 'z');
    if (is_before_unit || is_ascii_at(grid, x, y, '!', '{')) {
        style.flags |= STYLE_REVERSE;
        glyph = grid_at(grid, x, y)->character;
    }
    grid_put(grid, x, y, glyph, style);
}

void draw_pointer(const struct scene *scene, struct grid *grid, int x, int y, uint32_t glyph)
{
    draw_on_axis(grid, x, y, glyph, role_style(scene, ROLE_CURSOR));
}

static bool is_blank(const struct pen *pen, int from, int to)
{
    const struct grid *grid = pen->grid;
    for (int x = from; x < MIN(to, MIN(pen->end, grid->width)) && pen->y < grid->height; x++)
        if (grid_at(grid, x, pen->y)->character != ' ')
            return false;
    return true;
}

/* A tick gives way to whatever is there already. */
void draw_ticks(const struct scene *scene, struct grid *grid, struct rect area, struct range window)
{
    int64_t scale = MAX(imaxabs(window.from), imaxabs(window.to));
    int64_t step = tick_step(window, scale, area.width);

    struct pen pen = pen_in(grid, area, 0, role_style(scene, ROLE_FAINT));
    for (int64_t tick = -scale_down(-window.from, 1, step) * step; tick < window.to; tick += step) {
        pen.x = area.x + (int)scale_down(tick - window.from, area.width, range_length(window));
        struct short_text label = format_moment(tick, scale, step);
        if (!is_blank(&pen, MAX(pen.x - 1, area.x), pen.x + (int)strlen(label.text) + 2))
            continue;
        pen_glyph(&pen, GLYPH_UPRIGHT, role_style(scene, ROLE_BORDER));
        pen_if_fits(&pen, 0, label.text);
    }
}
