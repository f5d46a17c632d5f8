/* Joins store files. Their trees stay in them, with their own kind ids; only the catalogs are
 * copied, and the arrows' ends, which may now find partners in other parts. */
#include "building.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct joining {
    struct builder *builder;
    const char *path;
    struct catalog catalog;
    struct store_layout layout;
    uint32_t thread_base, kind_base;
    struct object_file_reader objects;
    struct buffer index, block;
};

static bool pass_on_block(struct joining *joining, struct error *err)
{
    struct cursor points = cursor_over(buffer_text(&joining->block), LITTLE_END_FIRST);
    while (cursor_left(&points)) {
        cursor_varint(&points); /* the step in time, which these points do not use */
        struct cursor point =
            cursor_over(cursor_bytes(&points, cursor_varint(&points)), LITTLE_END_FIRST);
        struct arrow_end end = {.key = (uint64_t)cursor_signed(&point)};
        if (!arrow_end_decode(cursor_bytes(&point, cursor_left(&point)), &end) ||
            end.thread >= joining->catalog.threads.count ||
            end.kind >= joining->catalog.kinds.count)
            return fail_damaged(err, joining->path, "an arrow's end makes no sense");
        end.thread += joining->thread_base;
        end.kind += joining->kind_base;
        sink_arrow_end(joining->builder->sinks[0], &end);
    }
    return registry_check(joining->builder->registry, err);
}

static bool pass_on_arrow_ends(struct joining *joining, struct error *err)
{
    for (size_t i = 0; i < MIN(joining->layout.arrow_ends.count, ARROW_END_TRACKS); i++) {
        uint64_t address = joining->layout.arrow_ends.items[i];
        if (address == NO_ADDRESS)
            continue;
        if (!object_file_read(&joining->objects, address, &joining->index, err))
            return false;
        struct text index = buffer_text(&joining->index);
        for (size_t block = 0; block < series_block_count(index); block++)
            if (!object_file_read(&joining->objects, series_block_at(index, block).address,
                                  &joining->block, err) ||
                !pass_on_block(joining, err))
                return false;
    }
    return true;
}

static void add_layout(struct joining *joining)
{
    struct store_layout *whole = &joining->builder->layout;
    uint32_t part = (uint32_t)whole->parts.count;
    ARRAY_PUSH(&whole->parts,
               (struct part){.path = joining->path, .heap_size = joining->objects.size});
    for (size_t i = 0; i < joining->layout.threads.count; i++) {
        const struct thread_data *data = &joining->layout.threads.items[i];
        ARRAY_PUSH(&whole->threads, (struct thread_data){part, joining->kind_base, data->tree,
                                                         data->instants, NO_ADDRESS});
        joining->catalog.threads.items[i].arrow_end_count = 0;
    }
    for (size_t i = 0; i < joining->layout.counters.count; i++)
        ARRAY_PUSH(&whole->counters,
                   (struct counter_data){part, joining->layout.counters.items[i].samples});
}

/* Only a file of one process can be moved as a whole. */
static void move_clocks(struct catalog *catalog, const struct corrections *corrections)
{
    size_t *counts = xcalloc(catalog->sources.count, sizeof *counts);
    for (size_t i = 0; i < catalog->processes.count; i++)
        counts[catalog->processes.items[i].source]++;
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct catalog_process *process = &catalog->processes.items[i];
        struct catalog_source *source = &catalog->sources.items[process->source];
        int64_t offset = corrections_find(corrections, source->path, process->id)->offset;
        if (counts[process->source] == 1)
            source->clock = CLAMP(source->clock - offset, -TIME_LIMIT, TIME_LIMIT);
    }
    free(counts);
}

static bool join_open_part(struct joining *joining, int fd, struct map *known_sources,
                           struct error *err)
{
    struct catalog *whole = registry_catalog(joining->builder->registry);
    joining->thread_base = (uint32_t)whole->threads.count;
    joining->kind_base = (uint32_t)whole->kinds.count;
    if (!contents_load(fd, joining->path, &joining->catalog, &joining->layout, err))
        return false;
    if (joining->layout.arrow_ends.count == 0)
        return fail(err, "%s is a cache file, which cannot be joined to others; name its traces",
                    joining->path);
    const struct corrections *corrections = joining->builder->setup.corrections;
    if (corrections)
        move_clocks(&joining->catalog, corrections);
    uint64_t import = joining->layout.shards.count ? joining->layout.shards.items[0].import : 0;
    if (!object_file_open(&joining->objects, fd, joining->path,
                          joining->layout.parts.items[0].heap_size, err) ||
        !pass_on_arrow_ends(joining, err))
        return false;
    add_layout(joining);
    return catalog_append(whole, &joining->catalog, import, known_sources, err);
}

static bool join_part(struct builder *builder, const char *path, struct map *known_sources,
                      struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(err, "%s: cannot open it: %s", path, strerror(errno));
    struct joining joining = {.builder = builder, .path = path};
    bool ok = join_open_part(&joining, fd, known_sources, err);
    object_file_close(&joining.objects);
    close(fd);
    buffer_free(&joining.index);
    buffer_free(&joining.block);
    store_layout_free(&joining.layout);
    catalog_free(&joining.catalog);
    return ok;
}

bool builder_join_parts(struct builder *builder, struct error *err)
{
    struct map known_sources = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < builder->setup.part_count; i++)
        ok = join_part(builder, builder->setup.parts[i], &known_sources, err);
    map_free(&known_sources);
    return ok;
}
