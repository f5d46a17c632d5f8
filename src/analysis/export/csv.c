/* A line for each interval. */
#include "exporter.h"

#include "layup/base/csv_cell.h"

#include <inttypes.h>

/* Among the attributes, since scripts rely on the columns. */
static void add_unfinished(struct buffer *object)
{
    bool has_members = object->size > strlen("{}");
    object->size = has_members ? object->size - 1 : 0;
    buffer_printf(object, "%c\"unfinished\":1}", has_members ? ',' : '{');
}

static bool write_interval(struct exporter *exporter, uint32_t id, const struct interval *interval)
{
    const struct trace *trace = exporter->trace;
    const struct rank *rank = &trace->ranks[trace->threads[id].rank];
    const struct kind *kind = &trace->kinds[interval->kind];
    struct buffer *out = &exporter->text;
    if (!exporter_read_attributes(exporter, id, interval->detail))
        return false;
    if (kind->flags & KIND_UNFINISHED)
        add_unfinished(&exporter->scratch);
    if (trace->names_nodes)
        csv_add_cell(out, text_of(trace->nodes[rank->node].label));
    buffer_printf(out, ",%s,%s,", rank->label, trace->threads[id].label);
    if (kind->cpu != NO_CPU)
        buffer_printf(out, "%" PRId32, kind->cpu);
    buffer_add_byte(out, ',');
    csv_add_cell(out, text_of(trace->states[kind->state].name));
    buffer_add_byte(out, ',');
    csv_add_cell(out, text_of(trace->categories[kind->category]));
    buffer_printf(out, ",%" PRId64 ",%" PRId64 ",", interval->begin, interval->end);
    csv_add_cell(out, buffer_text(&exporter->scratch));
    buffer_add_byte(out, '\n');
    return exporter_go_on(exporter);
}

bool write_csv(struct exporter *exporter)
{
    buffer_add_string(&exporter->text,
                      "node,rank,thread,cpu,state,category,begin_ns,end_ns,attributes\n");
    for (uint32_t thread = 0; thread < exporter->trace->thread_count; thread++)
        if (!write_cut_intervals(exporter, thread, write_interval))
            return false;
    return true;
}
