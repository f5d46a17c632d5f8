/* Chrome's trace events, one a line. A rank is a process, and times stay those of the trace. */
#include "exporter.h"

#include "layup/trace/attributes.h"
#include "layup/trace/shown_rows.h"

#include <inttypes.h>
#include <stdio.h>

struct track_writer {
    struct exporter *exporter;
    uint32_t track; /* a thread or a counter */
    uint64_t flow_count;
    struct store_reader *side_reader; /* for questions during a visit */
};

/* ---- The parts of an event ---- */

static void begin_event(struct buffer *out, char phase, const char *name)
{
    buffer_add_string(out, ",\n{\"ph\":\"");
    buffer_add_byte(out, phase);
    buffer_add_string(out, "\",\"name\":");
    buffer_add_json(out, text_of(name));
}

static void add_time(struct buffer *out, const char *key, int64_t ns)
{
    buffer_printf(out, ",\"%s\":%s%" PRId64 ".%03d", key, ns < 0 ? "-" : "", imaxabs(ns) / 1000,
                  (int)(imaxabs(ns) % 1000));
}

/* What belongs to no rank goes to a process after the last. */
static int64_t process_of(const struct trace *trace, uint32_t rank)
{
    if (rank != NO_ID)
        return trace->ranks[rank].number;
    return trace->rank_count ? sum_add(trace->ranks[trace->rank_count - 1].number, 1) : 0;
}

static void add_place(struct buffer *out, const struct trace *trace, uint32_t id)
{
    const struct thread *thread = &trace->threads[id];
    const char *label = thread->label;
    int64_t number = id;
    buffer_printf(out, ",\"pid\":%" PRId64 ",\"tid\":", process_of(trace, thread->rank));
    if (thread->rank == NO_ID ||
        (parse_integer(text_of(label), &number) && (label[0] != '0' || !label[1])))
        buffer_printf(out, "%" PRId64, number);
    else
        buffer_add_json(out, text_of(label));
}

static void begin_of_kind(struct exporter *exporter, char phase, uint32_t kind, uint32_t thread)
{
    const struct trace *trace = exporter->trace;
    const char *category = trace->categories[trace->kinds[kind].category];
    begin_event(&exporter->text, phase, trace->states[trace_state_of(trace, kind)].name);
    if (*category) {
        buffer_add_string(&exporter->text, ",\"cat\":");
        buffer_add_json(&exporter->text, text_of(category));
    }
    add_place(&exporter->text, trace, thread);
}

static void add_number(struct buffer *members, const char *name, int64_t value, int64_t absent)
{
    if (value != absent)
        attributes_add_integer(members, text_of(name), value);
}

static void add_fields(struct buffer *members, const struct detail *detail)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (detail_has(detail, field))
            attributes_add_integer(members, text_of(field_name(field)), detail->fields[field]);
}

/* Moves the members in `scratch` to an object of the event. */
static void add_object(struct exporter *exporter, const char *key)
{
    buffer_printf(&exporter->text, ",\"%s\":{%s}", key, buffer_string(&exporter->scratch));
    buffer_clear(&exporter->scratch);
}

/* "args" is for people and other viewers. "layup" is what layup needs to read the event back. */
static bool end_event(struct exporter *exporter, uint32_t thread, uint32_t kind_id,
                      uint64_t reference)
{
    const struct kind *kind = &exporter->trace->kinds[kind_id];
    struct buffer *members = &exporter->scratch;
    struct detail detail = {0};
    if (reference && !store_detail(exporter->reader, thread, reference, &detail, exporter->err)) {
        exporter->has_failed = true;
        return false;
    }
    buffer_clear(members);
    add_number(members, "cpu", kind->cpu, NO_CPU);
    detail_add_members(&detail, members);
    if (members->size)
        add_object(exporter, "args");
    add_number(members, "cpu", kind->cpu, NO_CPU);
    add_number(members, "flags", kind->flags, 0);
    add_fields(members, &detail);
    if (members->size)
        add_object(exporter, "layup");
    buffer_add_byte(&exporter->text, '}');
    return exporter_go_on(exporter);
}

/* ---- Names ---- */

static void add_name_argument(struct buffer *out, struct text name, const char *device)
{
    buffer_add_string(out, ",\"args\":{\"name\":");
    buffer_add_json(out, name);
    if (*device) {
        buffer_add_string(out, ",\"layup_device\":");
        buffer_add_json(out, text_of(device));
    }
    buffer_add_string(out, "}}");
}

/* "rank 3 HOST<node>" is how unitrace says both, so it reads back. */
static void name_rank(struct exporter *exporter, const struct rank *rank)
{
    const struct trace *trace = exporter->trace;
    struct buffer *name = &exporter->scratch;
    buffer_clear(name);
    buffer_printf(name, "rank %s", rank->label);
    bool says_more = *rank->name && !text_starts_any_case(text_of(rank->name), "rank ");
    /* Without node names, the cpus of several machines would read back as one machine's. */
    if (trace->names_nodes || (trace->node_count > 1 && trace->rows[VIEW_NODE_CPU].count))
        buffer_printf(name, " HOST<%s>", trace->nodes[rank->node].label);
    if (says_more)
        buffer_printf(name, " (%s)", rank->name);
    begin_event(&exporter->text, 'M', "process_name");
    buffer_printf(&exporter->text, ",\"pid\":%s", rank->label);
    add_name_argument(&exporter->text, buffer_text(name), "");
}

static bool write_names(struct exporter *exporter, uint32_t id, uint32_t *named_rank)
{
    const struct trace *trace = exporter->trace;
    const struct thread *thread = &trace->threads[id];
    if (id < trace->thread_count && thread->rank != *named_rank) {
        name_rank(exporter, &trace->ranks[thread->rank]);
        *named_rank = thread->rank;
    }
    const char *name = *thread->name ? thread->name : thread->device;
    if (*name) {
        begin_event(&exporter->text, 'M', "thread_name");
        add_place(&exporter->text, trace, id);
        add_name_argument(&exporter->text, text_of(name), thread->device);
    }
    return exporter_go_on(exporter);
}

/* ---- Events ---- */

static bool write_interval(struct exporter *exporter, uint32_t thread,
                           const struct interval *interval)
{
    begin_of_kind(exporter, 'X', interval->kind, thread);
    add_time(&exporter->text, "ts", interval->begin);
    add_time(&exporter->text, "dur", interval->end - interval->begin);
    return end_event(exporter, thread, interval->kind, interval->detail);
}

static bool write_instant(void *context, const struct instant *instant)
{
    const struct track_writer *writer = context;
    struct exporter *exporter = writer->exporter;
    const bool *hidden = exporter->selection->hidden_states;
    if (hidden && hidden[trace_state_of(exporter->trace, instant->kind)])
        return true;
    begin_of_kind(exporter, 'i', instant->kind, writer->track);
    add_time(&exporter->text, "ts", instant->time);
    buffer_add_string(&exporter->text, ",\"s\":\"t\"");
    return end_event(exporter, writer->track, instant->kind, instant->detail);
}

/* As in PyTorch's files, a launch goes by the correlation of its device work, or a reader would
 * make two arrows of it. Several ranks use the same numbers, so theirs cannot. */
static bool name_flow(struct track_writer *writer, const struct arrow *arrow, struct short_text *id)
{
    const struct trace *trace = writer->exporter->trace;
    struct error *err = writer->exporter->err;
    uint32_t thread = arrow->head.thread;
    snprintf(id->text, sizeof id->text, "\"0x%" PRIx64 "\"",
             ++writer->flow_count | UINT64_C(1) << 48);
    if (arrow->type != ARROW_LAUNCH || trace->rank_count > 1 || thread >= trace->thread_count)
        return true;
    const struct interval *stack;
    size_t depth;
    struct detail detail = {0};
    if (!store_stack_at(writer->side_reader, thread, arrow->head.time, &stack, &depth, err) ||
        (depth > 0 && stack[depth - 1].detail &&
         !store_detail(writer->side_reader, thread, stack[depth - 1].detail, &detail, err)))
        return false;
    if (detail_has(&detail, FIELD_CORRELATION))
        snprintf(id->text, sizeof id->text, "%" PRId64, detail.fields[FIELD_CORRELATION]);
    return true;
}

static void write_flow_end(const struct track_writer *writer, const struct arrow *arrow,
                           const char *id, bool at_head)
{
    static const char *const categories[] = {
        [ARROW_MESSAGE] = "message", [ARROW_LAUNCH] = "ac2g", [ARROW_FLOW] = "flow"};
    const struct trace *trace = writer->exporter->trace;
    const struct arrow_point *point = at_head ? &arrow->head : &arrow->tail;
    struct buffer *out = &writer->exporter->text;
    begin_event(out, at_head ? 'f' : 's', trace->states[trace_state_of(trace, arrow->kind)].name);
    buffer_printf(out, ",\"cat\":\"%s\",\"id\":%s", categories[arrow->type], id);
    add_place(out, trace, point->thread);
    add_time(out, "ts", point->time);
    if (at_head && !point->binds_next)
        buffer_add_string(out, ",\"bp\":\"e\"");
    struct buffer *members = &writer->exporter->scratch;
    buffer_clear(members);
    if (at_head) {
        add_number(members, "posted_before_ns", point->time - arrow->posted, 0);
    } else {
        add_fields(members, &arrow->detail);
        add_object(writer->exporter, "args");
        add_fields(members, &arrow->detail);
        add_number(members, "completed_after_ns", arrow->completed - point->time, 0);
    }
    add_object(writer->exporter, "layup");
    buffer_add_byte(out, '}');
}

/* Only those with both ends in the selection. */
static bool write_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    struct track_writer *writer = context;
    const struct selection *selection = writer->exporter->selection;
    if (at_head || arrow->head.time < selection->window.from ||
        arrow->head.time > selection->window.to ||
        !rows_show_thread(writer->exporter->trace, selection->view, selection->rows,
                          arrow->head.thread))
        return true;
    struct short_text id;
    if (!name_flow(writer, arrow, &id)) {
        writer->exporter->has_failed = true;
        return false;
    }
    write_flow_end(writer, arrow, id.text, false);
    write_flow_end(writer, arrow, id.text, true);
    return exporter_go_on(writer->exporter);
}

static bool write_sample(void *context, int64_t time, double value)
{
    const struct track_writer *writer = context;
    const struct trace *trace = writer->exporter->trace;
    const struct counter *counter = &trace->counters[writer->track];
    struct buffer *out = &writer->exporter->text;
    begin_event(out, 'C', counter->name);
    buffer_printf(out, ",\"pid\":%" PRId64, process_of(trace, counter->rank));
    if (counter->thread != NO_ID) {
        buffer_add_string(out, ",\"id\":");
        buffer_add_json(out, text_of(trace->threads[counter->thread].label));
    }
    add_time(out, "ts", time);
    buffer_printf(out, ",\"args\":{\"value\":%.17g}}", value);
    return exporter_go_on(writer->exporter);
}

/* It starts with the value that it carries into the window. */
static bool write_counter(struct track_writer *writer)
{
    struct exporter *exporter = writer->exporter;
    struct range window = exporter->selection->window;
    struct counter_bin before = {0};
    if (window.from > exporter->trace->extent.from &&
        !store_counter_bins(exporter->reader, writer->track,
                            (struct range){window.from - 1, window.from}, 1, &before,
                            exporter->err))
        return false;
    return (!before.is_known || write_sample(writer, window.from, before.last)) &&
           store_samples(exporter->reader, writer->track, window, write_sample, writer,
                         exporter->err) &&
           !exporter->has_failed;
}

static bool write_thread(struct track_writer *writer)
{
    struct exporter *exporter = writer->exporter;
    struct range window = exporter->selection->window;
    uint32_t id = writer->track;
    if (id < exporter->trace->thread_count && !write_cut_intervals(exporter, id, write_interval))
        return false;
    if (exporter->selection->where) /* which picks intervals, and nothing else */
        return true;
    return store_instants(exporter->reader, id, window, write_instant, writer, exporter->err) &&
           !exporter->has_failed &&
           store_arrows(exporter->reader, id, window, write_arrow, writer, exporter->err) &&
           !exporter->has_failed;
}

static bool write_tracks(struct exporter *exporter, struct store_reader *side_reader)
{
    const struct trace *trace = exporter->trace;
    const struct selection *selection = exporter->selection;
    struct track_writer writer = {.exporter = exporter, .side_reader = side_reader};
    uint32_t named_rank = NO_ID;
    /* With an event that is always there, each of the others can begin with a comma. */
    buffer_printf(
        &exporter->text,
        "{\"layupExport\":1,\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":"
        "\"process_sort_index\",\"pid\":%" PRId64 ",\"args\":{\"sort_index\":0}}",
        process_of(trace, trace->rank_count ? 0 : NO_ID));
    for (writer.track = 0; writer.track < trace->all_thread_count; writer.track++)
        if (rows_show_thread(trace, selection->view, selection->rows, writer.track) &&
            !(write_names(exporter, writer.track, &named_rank) && write_thread(&writer)))
            return false;
    for (writer.track = 0; !selection->where && writer.track < trace->counter_count; writer.track++)
        if (rows_show_counter(trace, selection->view, selection->rows, writer.track) &&
            !write_counter(&writer))
            return false;
    buffer_add_string(&exporter->text, "\n]}\n");
    return true;
}

bool write_chrome(struct exporter *exporter)
{
    const struct analysis_request *request = exporter->request;
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = write_tracks(exporter, reader);
    store_give_back(reader);
    return ok;
}
