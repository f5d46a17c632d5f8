/* A chart's figures. */
#include "chart.h"

/* A stored table has only its labels to go by, each of which is the end of its bin. */
static struct range time_covered(const struct table *table)
{
    struct text key = table_key(table, SIDE_ROWS);
    size_t count = table->row_count;
    if (count == 0 || !(text_is_any_case(key, "Time Bin") || text_is(key, "bin")))
        return (struct range){0, 0};
    if (range_length(table->rows[0].time) > 0)
        return (struct range){table->rows[0].time.from, table->rows[count - 1].time.to};

    int64_t first, last;
    if (!parse_time(text_of(table->rows[0].text), &first) ||
        !parse_time(text_of(table->rows[count - 1].text), &last) || last < first)
        return (struct range){0, 0};
    int64_t bin = count > 1 ? (last - first) / (int64_t)(count - 1) : first;
    int64_t from = first - MAX(bin, 0);
    bool is_rounding = llabs(from) < bin / 100;
    return (struct range){is_rounding ? 0 : MAX(from, -TIME_LIMIT), last};
}

static void stack_bar(struct chart *chart, size_t bar)
{
    const struct table_view *view = chart->view;
    const struct table *table = view->table;
    size_t first = bar * table->row_count / chart->bar_count;
    size_t past = (bar + 1) * table->row_count / chart->bar_count;
    double sum = 0;
    for (size_t place = 0; place < table->column_count; place++) {
        size_t column = view->columns[place];
        for (size_t row = first; row < past && !view->is_off[column]; row++) {
            const struct value *value = table_at(table, row, column);
            double size = MAX(value_magnitude(value), 0);
            chart->is_time |= value->type == VALUE_TIME;
            chart->totals[row] += size;
            sum += size;
        }
        chart->ends[bar * table->column_count + place] = sum / (double)(past - first);
    }
    chart->longest = MAX(chart->longest, sum / (double)(past - first));
}

void chart_make(struct chart *chart, const struct table_view *view, int width)
{
    const struct table *table = view->table;
    *chart =
        (struct chart){.view = view, .time = time_covered(table), .bar_count = table->row_count};
    if (chart_is_upright(chart))
        chart->bar_count = MIN(chart->bar_count, (size_t)chart_most_bins(chart, width));
    chart->ends = xcalloc(chart->bar_count * table->column_count, sizeof *chart->ends);
    chart->totals = xcalloc(table->row_count, sizeof *chart->totals);
    for (size_t bar = 0; bar < chart->bar_count; bar++)
        stack_bar(chart, bar);
}

void chart_free(struct chart *chart)
{
    free(chart->ends);
    free(chart->totals);
}

size_t chart_place_at(const struct chart *chart, size_t bar, double point)
{
    size_t low = 0, high = chart->view->table->column_count;
    const double *ends = &chart->ends[bar * high];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ends[middle] <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
