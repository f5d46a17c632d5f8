#include "drawables.h"

enum { NODE_HEAD_SIZE = 34, VERTEX_SIZE = 12 };
enum { PRIMITIVE, COMPOSITE };

struct drawing {
    struct slog2_tables *tables;
    struct section *node;
    struct buffer info, attributes; /* of the drawable in hand */
};

struct vertex {
    int64_t time;
    struct slog2_line line;
};

static void add_arrow(const struct drawing *drawing, const struct slog2_category *category,
                      const struct vertex vertices[2])
{
    static const struct {
        const char *name;
        enum field field;
    } fields[] = {{"msg_tag", FIELD_TAG}, {"msg_size", FIELD_BYTES}};

    struct arrow_end ends[2];
    for (size_t i = 0; i < 2; i++)
        ends[i] = (struct arrow_end){.type = ARROW_MESSAGE,
                                     .thread = vertices[i].line.thread,
                                     .kind = category->kind,
                                     .time = vertices[i].time};
    struct detail *detail = &ends[0].detail;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        int64_t value;
        if (packed_integer(&drawing->tables->packings, category->info, buffer_text(&drawing->info),
                           fields[i].name, &value) &&
            value >= 0)
            detail_set(detail, fields[i].field, value);
    }
    if (vertices[0].line.communicator >= 0)
        detail_set(detail, FIELD_COMMUNICATOR, vertices[0].line.communicator);
    if (vertices[1].line.rank >= 0)
        detail_set(detail, FIELD_PEER, vertices[1].line.rank);
    sink_arrow(drawing->tables->sink, &ends[0], &ends[1]);
}

static void add_primitive(struct drawing *drawing, const struct slog2_category *category,
                          const struct vertex vertices[2])
{
    if (category->shape == SLOG2_ARROW) {
        add_arrow(drawing, category, vertices);
        return;
    }
    buffer_clear(&drawing->attributes);
    packed_to_attributes(&drawing->tables->packings, category->info, buffer_text(&drawing->info),
                         &drawing->attributes);
    struct detail detail = {.attributes = buffer_text(&drawing->attributes)};
    const struct slog2_line *line = &vertices[0].line;
    if (category->is_mpi && line->communicator >= 0)
        detail_set(&detail, FIELD_COMMUNICATOR, line->communicator);

    struct sink *sink = drawing->tables->sink;
    if (category->shape == SLOG2_INSTANT)
        sink_instant(sink, line->thread, category->kind, vertices[0].time, &detail);
    else
        sink_interval(sink, line->thread, category->kind,
                      (struct range){vertices[0].time, vertices[1].time}, &detail);
}

static bool has_shape(const struct slog2_category *category, int16_t vertex_count)
{
    if (category->shape == SLOG2_INSTANT)
        return vertex_count == 1;
    return vertex_count == 2 && (category->shape == SLOG2_STATE || category->shape == SLOG2_ARROW);
}

static bool read_primitive(struct drawing *drawing)
{
    struct section *node = drawing->node;
    struct sink *sink = drawing->tables->sink;
    uint64_t offset = node->offset;
    int32_t index = section_i32(node);
    buffer_clear(&drawing->info);
    buffer_add_text(&drawing->info, slog2_take_string(node));
    int16_t count = section_i16(node);
    struct cursor fields = section_take(node, count < 0 ? SIZE_MAX : (size_t)count * VERTEX_SIZE);
    if (fields.failed || index < 0) /* negative categories are those of shadows */
        return !fields.failed;

    const struct slog2_category *category = slog2_category_of(drawing->tables, index);
    if (!category || !has_shape(category, count)) {
        sink_warn(sink, AT_BYTE, offset, "skipped a drawable of an unknown category or shape");
        return true;
    }
    struct vertex vertices[2] = {0};
    for (int i = 0; i < count; i++) {
        if (!mpe_take_time(sink, &fields, offset, &vertices[i].time))
            return true;
        vertices[i].line = slog2_line_of(drawing->tables, cursor_i32(&fields));
    }
    add_primitive(drawing, category, vertices);
    return true;
}

/* A composite only groups its members. */
static bool read_drawable(struct drawing *drawing)
{
    struct section *node = drawing->node;
    struct cursor head = section_take(node, 1);
    uint8_t sort = cursor_u8(&head);
    if (sort != COMPOSITE)
        return sort == PRIMITIVE && read_primitive(drawing);

    section_i32(node);       /* its category */
    slog2_take_string(node); /* its info */
    int16_t left = section_i16(node);
    while (left > 0 && read_primitive(drawing))
        left--;
    return left == 0 && !node->failed;
}

static bool read_list(struct drawing *drawing)
{
    int32_t left = section_i32(drawing->node);
    while (left > 0 && !sink_stopped(drawing->tables->sink) && read_drawable(drawing))
        left--;
    return left == 0 && !drawing->node->failed;
}

bool slog2_read_node(struct slog2_tables *tables, struct section *node)
{
    struct drawing drawing = {.tables = tables, .node = node};
    section_take(node, NODE_HEAD_SIZE);
    bool is_sound = read_list(&drawing);        /* instants and arrows */
    is_sound = is_sound && read_list(&drawing); /* states and composites */
    buffer_free(&drawing.info);
    buffer_free(&drawing.attributes);
    return is_sound;
}
