#include "detail_writer.h"

#include "layup/base/wrap.h"

enum { LINE_LIMIT = 20000 };

void detail_add_wrapped(const struct writer *writer, struct line line, struct text text)
{
    struct detail_lines *content = writer->content;
    int indent = line.label ? LABEL_WIDTH : 2 * (line.swatch != NO_ID);
    line.whole = arena_copy(&content->arena, text);
    while (content->lines.count <= LINE_LIMIT) {
        bool is_last = content->lines.count == LINE_LIMIT;
        line.text = is_last ? "(the rest is left out)"
                            : arena_copy(&content->arena,
                                         text_wrap(&text, writer->width - indent, WRAP_TO_FIT));
        ARRAY_PUSH(&content->lines, line);
        line.label = line.label ? "" : NULL;
        line.swatch = NO_ID;
        line.whole = NULL;
        if (text.size == 0)
            break;
    }
}

void detail_add_field(const struct writer *writer, const char *label, const char *text)
{
    struct line line = plain_line;
    line.field = arena_copy(&writer->content->arena, text_of(label));
    if (text_columns(text_of(label)) >= LABEL_WIDTH) {
        line.role = ROLE_FAINT;
        size_t first = writer->content->lines.count;
        detail_add_wrapped(writer, line, text_of(label));
        if (first < writer->content->lines.count)
            writer->content->lines.items[first].whole = NULL;
        label = "";
    }
    line.role = ROLE_TEXT;
    line.label = *label ? line.field : "";
    detail_add_wrapped(writer, line, text_of(text));
}

void detail_add_rule(const struct writer *writer, const char *title)
{
    struct line line = {.text = title, .role = ROLE_FAINT, .is_rule = true, .swatch = NO_ID};
    ARRAY_PUSH(&writer->content->lines, line);
}

size_t detail_add_target(const struct writer *writer, struct evidence evidence)
{
    ARRAY_PUSH(&writer->content->targets, evidence);
    return writer->content->targets.count;
}

void detail_add_name(const struct writer *writer, uint32_t kind)
{
    struct line line = {.role = ROLE_HEADING, .swatch = trace_state_of(writer->trace, kind)};
    detail_add_wrapped(writer, line, text_of(writer->trace->states[line.swatch].shown_name));
}

void detail_add_moment(const struct writer *writer, const char *label, int64_t time)
{
    detail_add_field(writer, label,
                     arena_printf(&writer->content->arena, "%s s", format_seconds(time, 9).text));
}

/* Enter on a holder leads to its longest turn during the wait. */
void detail_add_cpu_wait(const struct writer *writer, const struct wait_story *wait)
{
    struct arena *arena = &writer->content->arena;
    int64_t length = range_length(wait->time);
    detail_add_rule(writer, arena_printf(arena, "wait for cpu %d", wait->cpu));
    detail_add_field(writer, "delay",
                     arena_printf(arena, "%s%s after %s", format_duration(length).text,
                                  wait->is_open ? " or more" : "",
                                  wait->is_preempted ? "preemption" : "wakeup"));
    for (size_t i = 0; i < wait->holders.list.count; i++) {
        const struct holder *holder = &wait->holders.list.items[i];
        struct line line = plain_line;
        line.field = "held by";
        line.label = i ? "" : line.field;
        struct evidence evidence = ANY_EVIDENCE;
        evidence.thread = holder->thread;
        evidence.time = holder->longest;
        line.target = holder->thread == NO_ID ? 0 : detail_add_target(writer, evidence);
        detail_add_wrapped(
            writer, line,
            text_of(arena_printf(arena, "%s  %s", holder_name(writer->trace, holder->thread, arena),
                                 format_duration(holder->time).text)));
    }
    detail_add_moment(writer, "from", wait->time.from);
    detail_add_moment(writer, "to", wait->time.to);
}
