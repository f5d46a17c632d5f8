#include "saved_findings.h"

#include "analysis/waits/matching.h"

/* 0 for a selection that is not worth a file of its own. */
static uint64_t key_of(const struct analysis_request *request, const struct classes *classes)
{
    const struct trace *trace = store_trace(request->store);
    const struct selection *selection = &request->selection;
    if (!store_cache_path(request->store) || selection->rows || selection->hidden_states ||
        selection->window.from != 0 || selection->window.to != trace->span)
        return 0;
    uint64_t key = hash_number(selection->view, matching_key(trace, classes));
    return text_hash(text_of(request->step), text_hash(TEXT("findings"), key)) | 1;
}

static void put_text(struct buffer *out, const char *text)
{
    buffer_add_varint(out, text ? strlen(text) + 1 : 0);
    buffer_add_text(out, text_of(text));
}

static const char *take_text(struct cursor *cursor, struct arena *arena)
{
    uint64_t size = cursor_varint(cursor);
    return size ? arena_copy(arena, cursor_bytes(cursor, size - 1)) : NULL;
}

void findings_save(const struct analysis_request *request, const struct classes *classes,
                   const struct findings *findings)
{
    struct error ignored;
    uint64_t key = key_of(request, classes);
    struct derived_file *file = key ? derived_file_create(request->store, key, &ignored) : NULL;
    if (!file)
        return;
    struct buffer out = {0};
    put_text(&out, findings->summary);
    put_text(&out, findings->all_clear);
    buffer_add_varint(&out, findings->items.count);
    for (size_t i = 0; i < findings->items.count; i++) {
        const struct finding *finding = &findings->items.items[i];
        buffer_add(&out, finding, sizeof *finding);
        put_text(&out, finding->text);
        put_text(&out, finding->evidence.text);
        put_text(&out, finding->report);
        put_text(&out, finding->table);
        put_text(&out, finding->view);
    }
    for (size_t i = 0; i < findings->notes.count; i++)
        put_text(&out, findings->notes.items[i]);
    derived_file_finish(file, buffer_text(&out), &ignored);
    derived_file_close(file);
    buffer_free(&out);
}

bool findings_load(const struct analysis_request *request, const struct classes *classes,
                   struct findings *findings)
{
    struct buffer bytes = {0};
    uint64_t key = key_of(request, classes);
    struct derived_file *file = key ? derived_file_open(request->store, key, &bytes) : NULL;
    if (!file) {
        buffer_free(&bytes);
        return false;
    }
    struct cursor cursor = cursor_over(buffer_text(&bytes), LITTLE_END_FIRST);
    struct arena *arena = &findings->arena;
    findings->summary = take_text(&cursor, arena);
    findings->all_clear = take_text(&cursor, arena);
    for (uint64_t left = cursor_varint(&cursor); left > 0; left--) {
        struct finding finding = {0};
        struct text plain = cursor_bytes(&cursor, sizeof finding);
        memcpy(&finding, plain.data, plain.size);
        finding.text = take_text(&cursor, arena);
        finding.evidence.text = take_text(&cursor, arena);
        finding.report = take_text(&cursor, arena);
        finding.table = take_text(&cursor, arena);
        finding.view = take_text(&cursor, arena);
        findings_add(findings, finding);
    }
    while (cursor_left(&cursor))
        findings_note(findings, take_text(&cursor, arena));
    derived_file_close(file);
    buffer_free(&bytes);
    return true;
}
