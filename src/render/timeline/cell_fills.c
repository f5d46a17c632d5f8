#include "cell_fills.h"

static const float half_eighth = 1.0F / 16;

static int rounded(float value)
{
    return (int)(value + 0.5F);
}

static struct cell_fill solid(uint16_t paint)
{
    return (struct cell_fill){paint, paint, paint, 8, FILL_SOLID};
}

static struct cell_fill divided(enum fill_shape shape, uint16_t first, uint16_t second, int eighths)
{
    bool first_leads = second == PAINT_IDLE || (first != PAINT_IDLE && eighths >= 4);
    return (struct cell_fill){first, second, first_leads ? first : second,
                              (uint8_t)CLAMP(eighths, 1, 7), (uint8_t)shape};
}

/* ---- Zoomed out: shares, stacked ---- */

struct layer {
    uint16_t paint;
    float share;
    int eighths;
};

struct stack {
    struct layer layers[TALLEST_BAR + 2];
    int count;
};

/* Keeps the `space_left` largest paints, largest first, and gives the sum of all. */
static float find_largest(const float *shares, size_t entry_count, int space_left,
                          struct stack *stack)
{
    float sum = 0, smallest_kept = 0;
    for (size_t paint = PAINT_IDLE + 1; paint < entry_count; paint++) {
        float share = shares[paint];
        sum += share;
        if (share <= smallest_kept)
            continue;
        int at = stack->count < space_left ? stack->count++ : space_left - 1;
        for (; at > 0 && stack->layers[at - 1].share < share; at--)
            stack->layers[at] = stack->layers[at - 1];
        stack->layers[at] = (struct layer){(uint16_t)paint, share, 0};
        if (stack->count == space_left)
            smallest_kept = stack->layers[space_left - 1].share;
    }
    return sum;
}

/* Divides eighths among the layers in proportion. The second largest gets one even if it is due
 * less, unless that would overstate it many times. */
static void share_out(struct stack *stack, int eighths)
{
    float sum = 0;
    for (int i = 0; i < stack->count; i++)
        sum += stack->layers[i].share;
    int left = eighths;
    for (int i = stack->count - 1; i > 0; i--) {
        int due = rounded((float)left * stack->layers[i].share / sum);
        bool is_notable = i == 1 && (float)(4 * left) * stack->layers[i].share >= sum;
        due = MIN(MAX(due, is_notable), left - 1);
        stack->layers[i].eighths = due;
        left -= due;
        sum -= stack->layers[i].share;
    }
    stack->layers[0].eighths = left;
}

static void sort_by_paint(struct stack *stack)
{
    for (int i = 1; i < stack->count; i++) {
        struct layer layer = stack->layers[i];
        int at = i;
        for (; at > 0 && stack->layers[at - 1].paint > layer.paint; at--)
            stack->layers[at] = stack->layers[at - 1];
        stack->layers[at] = layer;
    }
}

/* The paints that have no layer count with the top one, so that the bottom layer, which is work,
 * keeps its true height. */
static void absorb_rest(struct stack *stack, float sum)
{
    struct layer *top = stack->layers;
    for (struct layer *layer = stack->layers; layer < stack->layers + stack->count; layer++) {
        sum -= layer->share;
        top = layer->paint > top->paint ? layer : top;
    }
    top->share += MAX(sum, 0);
}

/* From the bottom up. Idle time is on top, and keeps its true share where it is shown. */
static struct stack stack_of(const float *shares, size_t entry_count, int height)
{
    struct stack stack = {0};
    int space_left = height + 1, total = 8 * height, idle_eighths = total;
    float idle = 1 - find_largest(shares, entry_count, space_left, &stack);
    if (stack.count) {
        idle_eighths = idle > 0 ? MIN(rounded(idle * (float)total), total - 1) : 0;
        if (stack.count == space_left && idle_eighths) {
            if (idle > stack.layers[space_left - 1].share)
                stack.count--;
            else
                idle_eighths = 0;
        }
        absorb_rest(&stack, 1 - idle);
        share_out(&stack, total - idle_eighths);
        sort_by_paint(&stack);
    }
    stack.layers[stack.count++] = (struct layer){PAINT_IDLE, idle, idle_eighths};
    return stack;
}

/* The two layers that fill most of a line, which is counted from the bottom. */
static struct cell_fill cut_line(const struct stack *stack, int line)
{
    struct layer lower = {0}, upper = {0};
    for (int i = 0, base = 0; i < stack->count; base += stack->layers[i++].eighths) {
        struct layer layer = stack->layers[i];
        layer.eighths = MIN(base + layer.eighths, 8 * line + 8) - MAX(base, 8 * line);
        if (layer.eighths <= MIN(lower.eighths, upper.eighths))
            continue;
        if (lower.eighths < upper.eighths)
            lower = upper;
        upper = layer;
    }
    if (lower.eighths == 0)
        return solid(upper.paint);
    int eighths = rounded(8 * (float)lower.eighths / (float)(lower.eighths + upper.eighths));
    return divided(FILL_STACK, lower.paint, upper.paint, eighths);
}

/* ---- Zoomed in: edges ---- */

/* A cell from left to right: its slices, with idle gaps filled in and equal paints joined. */
struct runs {
    struct slice items[2 * CELL_SLICE_LIMIT + 1];
    int count;
    bool has_long, has_seam;
};

static float width_of(const struct slice *slice)
{
    return slice->to - slice->from;
}

static void sort_slices(struct slices *slices)
{
    for (unsigned i = 1; slices->count < CELL_CROWDED && i < slices->count; i++) {
        struct slice slice = slices->items[i];
        unsigned at = i;
        for (; at > 0 && slices->items[at - 1].from > slice.from; at--)
            slices->items[at] = slices->items[at - 1];
        slices->items[at] = slice;
    }
}

static void add_run(struct runs *runs, struct slice slice)
{
    runs->has_long |= slice.is_long;
    if (runs->count == 0 || runs->items[runs->count - 1].paint != slice.paint) {
        runs->items[runs->count++] = slice;
        return;
    }
    struct slice *last = &runs->items[runs->count - 1];
    last->to = slice.to;
    last->is_long |= slice.is_long;
    runs->has_seam = true;
}

static void add_gap(struct runs *runs, float from, float to, bool is_long)
{
    if (to - from >= half_eighth)
        add_run(runs, (struct slice){from, to, PAINT_IDLE, is_long, false});
}

static bool is_empty(const struct canvas *canvas, int cell)
{
    return cell >= 0 && cell < canvas->width && canvas->slices[cell].count == 0;
}

static bool ends_in(const struct slices *slices, uint16_t paint)
{
    if (slices->count == 0 || slices->count >= CELL_CROWDED)
        return false;
    const struct slice *last = &slices->items[slices->count - 1];
    return last->paint == paint && last->to > 1 - half_eighth;
}

/* False where the cell is not the edge of a bar: it is crowded, or its threads overlap. */
static bool find_runs(const struct canvas *canvas, int cell, struct runs *runs)
{
    const struct slices *slices = &canvas->slices[cell];
    if (slices->count >= CELL_CROWDED)
        return false;
    float reached = 0;
    for (unsigned i = 0; i < slices->count; i++) {
        struct slice slice = slices->items[i];
        if (slice.from < reached - half_eighth)
            return false;
        add_gap(runs, reached, slice.from, i == 0 && is_empty(canvas, cell - 1));
        add_run(runs, slice);
        reached = MAX(reached, slice.to);
    }
    add_gap(runs, reached, 1, is_empty(canvas, cell + 1));

    const struct slice *first = &runs->items[0];
    runs->has_seam |= first->is_start && cell > 0 && ends_in(slices - 1, first->paint);
    return runs->has_long;
}

/* What is short comes first, since it can be seen in no other cell. */
static float claim_of(const struct slice *run)
{
    return width_of(run) + (run->paint != PAINT_IDLE && !run->is_long ? 2.0F : 0.0F);
}

/* The wider end keeps its side of the cell. One other run gets the other side, at its true width.
 */
static struct cell_fill edge_of(const struct runs *runs)
{
    const struct slice *first = &runs->items[0], *last = &runs->items[runs->count - 1];
    if (runs->count == 1) {
        struct cell_fill fill = solid(first->paint);
        fill.shape = runs->has_seam ? FILL_SEAM : FILL_SOLID;
        return fill;
    }
    const struct slice *outer = width_of(first) >= width_of(last) ? first : last;
    const struct slice *other = outer == first ? first + 1 : last - 1;
    for (const struct slice *run = first; run <= last; run++)
        if (run->paint != outer->paint && claim_of(run) > claim_of(other))
            other = run;

    float width = 0;
    for (const struct slice *run = first; run <= last; run++)
        width += run->paint == other->paint ? width_of(run) : 0;
    if (other->is_long && width < half_eighth)
        return solid(outer->paint);

    int eighths = rounded(8 * width);
    struct cell_fill fill = outer == first
                                ? divided(FILL_EDGE, outer->paint, other->paint, 8 - eighths)
                                : divided(FILL_EDGE, other->paint, outer->paint, eighths);
    if (claim_of(other) > 1)
        fill.main = other->paint;
    return fill;
}

void cell_fills_from_canvas(struct canvas *canvas, int height, struct cell_fill *fills)
{
    assert(height <= TALLEST_BAR);
    for (int cell = 0; cell < canvas->width; cell++) {
        if (is_empty(canvas, cell))
            continue;
        sort_slices(&canvas->slices[cell]);
        struct runs runs = {0};
        if (find_runs(canvas, cell, &runs)) {
            struct cell_fill fill = edge_of(&runs);
            for (int line = 0; line < height; line++)
                fills[line * canvas->width + cell] = fill;
            continue;
        }
        const float *shares = &canvas->shares[(size_t)cell * canvas->entry_count];
        struct stack stack = stack_of(shares, canvas->entry_count, height);
        for (int line = 0; line < height; line++)
            fills[line * canvas->width + cell] = cut_line(&stack, height - 1 - line);
    }
}
