/* Targets that go all the way from files to answers. */
#include "fuzzing.h"

#include "layup/base/cursor.h"
#include "store/schema.h"
#include "support/testing.h"

#include <fcntl.h>
#include <unistd.h>

static void examine_files(const char *const *paths, size_t count, struct text input, bool is_forged)
{
    struct error err = {0};
    struct import_request request = {paths, count, .jobs = 1};
    request.alignment = input.size % 3 ? ALIGN_CLOCK : ALIGN_START;
    setenv("LAYUP_CACHE_LIMIT", "1", 1); /* so that it keeps only the latest */
    struct store *store = open_trace_with(request, &err);
    insist_ok(store || (err.message[0] && (is_forged || err.kind != ERROR_DAMAGED)), &err);
    if (store)
        examine_store(store, input.size, is_forged);
}

/* Up to three files of any format, packed or not. */
void fuzz_files(const struct fuzz_target *target, struct text input)
{
    static const char *const names[] = {"first", "second", "third"};
    const char *paths[COUNT_OF(names)];
    size_t count = 0;
    for (struct text rest = input; count < COUNT_OF(names) && (rest.size || !count); count++)
        paths[count] = fresh_file(names[count], take_file(&rest));
    examine_files(paths, count, input, false);
}

/* The bytes of a .layup file, which its checksums guard. */
void fuzz_layup(const struct fuzz_target *target, struct text input)
{
    struct error err = {0};
    struct store *store = store_open(fresh_file("given.layup", input), ALIGN_CLOCK, &err);
    insist(store || err.message[0]);
    if (store)
        examine_store(store, input.size, true);
}

/* ---- A .layup file that is wrong although its checksums are right ---- */

struct forgery {
    struct catalog catalog;
    struct store_layout layout;
    ARRAY(struct buffer) objects;
};

static void load_base(struct forgery *forgery)
{
    enum { OBJECT_HEADER_SIZE = 8 };
    struct error err;
    struct object_file_reader heap;
    const char *path = base_trace_path();
    int fd = open(path, O_RDONLY);
    insist_ok(contents_load(fd, path, &forgery->catalog, &forgery->layout, &err), &err);
    insist_ok(object_file_open(&heap, fd, path, forgery->layout.parts.items[0].heap_size, &err),
              &err);
    for (uint64_t address = NO_ADDRESS + 1; address < heap.size;) {
        struct buffer object = {0};
        insist_ok(object_file_read(&heap, address, &object, &err), &err);
        ARRAY_PUSH(&forgery->objects, object);
        address += OBJECT_HEADER_SIZE + object.size;
    }
    object_file_close(&heap);
    close(fd);
}

static void change_object(struct forgery *forgery, struct cursor *changes, size_t size)
{
    struct buffer *object = &forgery->objects.items[cursor_u8(changes) % forgery->objects.count];
    size_t offset = cursor_u16(changes) % (object->size + 1);
    struct text bytes = cursor_bytes(changes, size);
    memcpy(object->data + offset, bytes.data, MIN(bytes.size, object->size - offset));
}

static void change_cell(struct forgery *forgery, struct cursor *changes, size_t size)
{
    const struct schema_table *table = &schema[cursor_u8(changes) % schema_size];
    size_t row = cursor_u8(changes), column_count = 1;
    while (table->columns[column_count].name)
        column_count++;
    const struct column *column = &table->columns[cursor_u8(changes) % column_count];
    struct text bytes = cursor_bytes(changes, size);

    ARRAY(char) rows;
    const char *owner = table->is_in_layout ? (char *)&forgery->layout : (char *)&forgery->catalog;
    memcpy(&rows, owner + table->offset, sizeof rows);
    if (rows.count == 0 || column->type == AS_BOOL || column->type > AS_REAL)
        return;
    size_t width = column->type >= AS_I64 ? sizeof(int64_t) : sizeof(int32_t);
    memcpy(rows.items + row % rows.count * table->item_size + column->offset, bytes.data,
           MIN(bytes.size, width));
}

/* Objects keep their sizes, and so their addresses. */
static void save_and_free(struct forgery *forgery, const char *path)
{
    struct error err;
    struct object_file_writer *heap = object_file_create(path, &err);
    insist_ok(heap, &err);
    for (size_t i = 0; i < forgery->objects.count; i++) {
        uint64_t address;
        insist_ok(object_file_add(heap, &forgery->objects.items[i], &address, &err), &err);
        buffer_free(&forgery->objects.items[i]);
    }
    insist_ok(contents_save(heap, &forgery->catalog, &forgery->layout, &err), &err);
    object_file_writer_free(heap);
    free(forgery->objects.items);
    store_layout_free(&forgery->layout);
    catalog_free(&forgery->catalog);
}

/* The input is a list of changes to the base trace. Some inputs also join the result to it. */
void fuzz_forged(const struct fuzz_target *target, struct text input)
{
    struct forgery forgery = {0};
    load_base(&forgery);
    for (struct cursor changes = cursor_over(input, LITTLE_END_FIRST); cursor_left(&changes);) {
        unsigned how = cursor_u8(&changes);
        (how % 4 ? change_object : change_cell)(&forgery, &changes, 1 + how / 4 % 10);
    }
    const char *paths[] = {fresh_path("forged.layup"), base_trace_path()};
    save_and_free(&forgery, paths[0]);
    examine_files(paths, input.size % 7 == 0 ? 2 : 1, input, true);
}
