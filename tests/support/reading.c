#include "support/reading.h"

#include <stdio.h>

struct store *open_cut(struct text content, size_t size, struct error *err)
{
    const char *path = scratch_file("cut", (struct text){content.data, size});
    return open_trace_with((struct import_request){.paths = &path, .path_count = 1, .jobs = 1},
                           err);
}

void check_read(struct store *store, const char *intervals, const char *warning)
{
    assert_string_equal(intervals_of(store), intervals);
    if (warning)
        assert_contains(warnings_of(store), warning);
    else
        assert_string_equal(warnings_of(store), "");
    store_close(store);
}

const char *attributes_of_first(struct store *store)
{
    static char attributes[4096];
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    struct interval first;
    struct detail detail;
    bool found;
    require_ok(store_find(reader, 0, 0, FORWARD, NULL, &first, &found, &err), &err);
    require(found && first.detail);
    require_ok(store_detail(reader, 0, first.detail, &detail, &err), &err);
    snprintf(attributes, sizeof attributes, "%.*s", TEXT_ARGS(detail.attributes));
    store_give_back(reader);
    return attributes;
}
