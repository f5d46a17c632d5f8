#include "realign.h"

#include "cache_folder.h"

bool read_aligned(const struct import_request *request, const struct inputs *inputs,
                  struct builder_setup setup, struct text warnings, const char *cache_path,
                  struct error *err)
{
    if (!read_into_store(request, inputs, setup, warnings, err))
        return false;
    if (!request->measure_clocks || inputs->has_stream || setup.shard.count > 1)
        return true;

    /* The caller's own opening reports a trace that does not open, and may align it otherwise. */
    struct error failure;
    struct store *store = store_open(setup.path, ALIGN_CLOCK, &failure);
    if (store && cache_path) /* what measuring matches is then not matched again */
        store_set_cache_path(store, cache_path);
    struct corrections corrections = {0};
    bool ok = !store || request->measure_clocks(store, request, &corrections, err);
    if (!store && failure.kind == ERROR_SYSTEM) {
        *err = failure;
        ok = false;
    }
    store_close(store);
    setup.corrections = &corrections;
    if (cache_path && (!ok || corrections.leads.count))
        cache_remove_derived(setup.scratch_folder, cache_path);
    if (ok && corrections.leads.count)
        ok = read_into_store(request, inputs, setup, warnings, err);
    corrections_free(&corrections);
    return ok;
}
