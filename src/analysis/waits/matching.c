#include "process_groups.h"
#include "taping.h"

enum { DOUBT_ONE_IN = 20 };

static unsigned traits_of(const char *name)
{
    static const struct {
        const char *stem;
        unsigned traits;
    } known[] = {
        {"Test_cancelled", 0},
        {"Test", TRAIT_POLL},
        {"Iprobe", TRAIT_POLL | TRAIT_PROBE},
        {"Improbe", TRAIT_POLL | TRAIT_PROBE},
        {"Probe", TRAIT_PROBE},
        {"Mprobe", TRAIT_PROBE},
        {"Initialized", 0},
        {"Init", TRAIT_INIT},
        {"Finalized", 0},
        {"Finalize", TRAIT_FINALIZE},
        {"File_", TRAIT_FILE},
        {"Iall", TRAIT_NONBLOCKING_COLLECTIVE},
        {"Ibarrier", TRAIT_NONBLOCKING_COLLECTIVE},
        {"Ibcast", TRAIT_NONBLOCKING_COLLECTIVE},
        {"Igather", TRAIT_NONBLOCKING_COLLECTIVE},
        {"Ireduce", TRAIT_NONBLOCKING_COLLECTIVE},
        {"Iscatter", TRAIT_NONBLOCKING_COLLECTIVE},
    };
    const char *prefix = strcasestr(name, "MPI_");
    struct text bare = text_of(prefix ? prefix + strlen("MPI_") : name);
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_starts_any_case(bare, known[i].stem))
            return known[i].traits;
    return 0;
}

static void classify_kinds(struct matching *matching)
{
    const struct trace *trace = matching->trace;
    matching->call_kinds = xcalloc(trace->kind_count, sizeof *matching->call_kinds);
    matching->collective_kinds = classes_select(matching->classes, trace, CLASS_COLLECTIVE);
    matching->traits = xcalloc(trace->kind_count, sizeof *matching->traits);
    for (uint32_t i = 0; i < trace->kind_count; i++) {
        matching->call_kinds[i] = is_call(matching->classes->of_kind[i]);
        if (!matching->call_kinds[i] || !trace->kind_intervals[i])
            continue;
        matching->traits[i] = (uint8_t)traits_of(trace->states[trace_state_of(trace, i)].name);
        matching->has_calls = true;
        if (!matching->for_replay && is_backend_call(matching->classes->of_kind[i]))
            matching->for_replay = xcalloc(1, sizeof *matching->for_replay);
        matching->has_nonblocking_collectives |= matching->traits[i] & TRAIT_NONBLOCKING_COLLECTIVE;
    }
}

/* Two imports of the same files may number the kinds differently. */
uint64_t matching_key(const struct trace *trace, const struct classes *classes)
{
    uint64_t key = text_hash(bytes_of(trace->kinds, trace->kind_count * sizeof *trace->kinds), 0);
    key = text_hash(bytes_of(classes->of_kind, trace->kind_count * sizeof *classes->of_kind), key);
    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        key = text_hash(bytes_of(&thread->life, sizeof thread->life), key);
        key = hash_number(thread->interval_count, key);
    }
    return key;
}

/* ---- The file's head: the facts, the tapes, and then each group with its pages ---- */

/* Those for replay follow the others. */
static size_t count_tapes(const struct matching *matching)
{
    return matching->trace->thread_count * (matching->for_replay ? 2 : 1);
}

static bool save(const struct matching *matching, struct error *err)
{
    struct buffer head = {0};
    buffer_add(&head, &matching->facts, sizeof matching->facts);
    buffer_add(&head, matching->tapes, count_tapes(matching) * sizeof *matching->tapes);
    for (size_t i = 0; i < matching->group.count; i++) {
        const struct collective_group *group = &matching->group.items[i];
        buffer_add(&head, group, sizeof *group);
        buffer_add(&head, group->pages.items, group->pages.count * sizeof *group->pages.items);
    }
    bool ok = derived_file_finish(matching->file, buffer_text(&head), err);
    buffer_free(&head);
    return ok;
}

static void take(struct cursor *cursor, void *into, size_t size)
{
    struct text bytes = cursor_bytes(cursor, size);
    memcpy(into, bytes.data, bytes.size);
}

static bool load(struct matching *matching, const struct store *store)
{
    struct buffer head = {0};
    matching->file = derived_file_open(store, matching->key, &head);
    struct cursor cursor = cursor_over(buffer_text(&head), LITTLE_END_FIRST);
    if (matching->file) {
        take(&cursor, &matching->facts, sizeof matching->facts);
        take(&cursor, matching->tapes, count_tapes(matching) * sizeof *matching->tapes);
    }
    while (matching->file && cursor_left(&cursor)) {
        struct collective_group group = {0};
        take(&cursor, &group, sizeof group);
        group.pages.items = xcalloc(group.pages.count, sizeof *group.pages.items);
        take(&cursor, group.pages.items, group.pages.count * sizeof *group.pages.items);
        ARRAY_PUSH(&matching->group, group);
    }
    buffer_free(&head);
    return matching->file != NULL;
}

/* ---- Building ---- */

struct building {
    struct matching *matching;
    struct collective_joiner *joiner;
    struct matching_facts of_worker[WORKER_LIMIT];
};

static bool match_rank(void *context, unsigned worker, struct store_reader *reader, size_t rank,
                       struct error *err)
{
    struct building *building = context;
    struct matching_facts facts = building->of_worker[worker];
    bool ok = tape_rank(building->matching, building->joiner, reader, (uint32_t)rank, &facts, err);
    building->of_worker[worker] = facts;
    return ok;
}

static bool build(struct matching *matching, const struct analysis_request *request,
                  struct error *err)
{
    matching->file = derived_file_create(request->store, matching->key, err);
    if (!matching->file)
        return false;
    struct building building = {matching, .joiner = collective_joiner_new(matching)};
    struct error ignored;
    bool ok = process_groups_match(matching, building.joiner, request, err) &&
              run_in_view(request, matching->trace->rank_count, match_rank, &building, err);
    ok &= collective_joiner_finish(building.joiner, ok ? err : &ignored);
    struct matching_facts *facts = &matching->facts;
    for (size_t i = 0; i < WORKER_LIMIT; i++) {
        facts->messages += building.of_worker[i].messages;
        facts->backward_messages += building.of_worker[i].backward_messages;
        facts->polling_runs += building.of_worker[i].polling_runs;
    }
    facts->doubts_clocks = facts->backward_messages * DOUBT_ONE_IN > facts->messages ||
                           facts->backward_barriers * DOUBT_ONE_IN > facts->barriers;
    process_groups_finish(matching);
    return ok && save(matching, err);
}

static void share_with_replay(struct matching *matching)
{
    if (!matching->for_replay)
        return;
    *matching->for_replay = *matching;
    matching->for_replay->tapes += matching->trace->thread_count;
}

struct matching *matching_new(const struct analysis_request *request, const struct classes *classes,
                              struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    struct matching *matching = xcalloc(1, sizeof *matching);
    matching->trace = trace;
    matching->classes = classes;
    matching->key = matching_key(trace, classes);
    classify_kinds(matching);
    matching->tapes = xcalloc(count_tapes(matching), sizeof *matching->tapes);
    for (size_t i = 0; i < count_tapes(matching); i++) {
        matching->tapes[i].holder = (uint32_t)(i % trace->thread_count);
        matching->tapes[i].active = trace->threads[i % trace->thread_count].life;
    }
    share_with_replay(matching);
    bool has_any = matching->has_calls || (trace->rank_count > 1 && trace->arrow_count);
    if (!has_any || load(matching, request->store) || build(matching, request, err)) {
        share_with_replay(matching);
        return matching;
    }
    matching_free(matching);
    return NULL;
}

void matching_free(struct matching *matching)
{
    if (!matching)
        return;
    for (size_t i = 0; i < matching->group.count; i++)
        free(matching->group.items[i].pages.items);
    free(matching->group.items);
    derived_file_close(matching->file);
    free(matching->tapes);
    free(matching->for_replay);
    free(matching->call_kinds);
    free(matching->collective_kinds);
    free(matching->traits);
    free(matching);
}

void matching_seek(const struct matching *matching, struct tape_reader *reader, uint32_t thread,
                   int64_t from, struct error *err)
{
    reader->thread = thread;
    reader->from = from;
    track_seek(&reader->track, matching->file, matching->tapes[thread].index, from, err);
}

const char *matching_lack(const struct matching *matching)
{
    if (!matching->has_calls)
        return "the trace has no MPI calls, and no NCCL or gloo collectives that involve several "
               "ranks; see the report rules";
    if (matching->trace->rank_count < 2)
        return "the trace has only one rank; open the files of all ranks together";
    if (matching->facts.messages || matching->facts.matched_calls)
        return NULL;
    return matching->facts.unmatched_calls
               ? "the trace has no messages, and its collectives name no root or do not line up "
                 "from rank to rank"
               : "the trace has no messages, and no collective that several ranks share";
}

void matching_add_notes(const struct matching *matching, struct table *table)
{
    if (matching->facts.assumes_world)
        table_add_note(table, "Collectives name no communicator: the k-th of each name is taken "
                              "to be the same one on all ranks.");
    if (matching->facts.guesses_exchanges)
        table_add_note(table, "Estimates: SendRecv and generic kernels name no peers. They run "
                              "together, equally often on "
                              "each rank, so each is taken to wait for the last rank to begin it.");
    if (matching->facts.rootless_calls)
        table_add_note(table,
                       "%s broadcast and reduce calls name no root: they count as blocked, but are "
                       "charged to no rank.",
                       format_count(matching->facts.rootless_calls).text);
    if (matching->facts.unmatched_calls > matching->facts.rootless_calls)
        table_add_note(
            table, "%s collective calls are left out: they do not line up from rank to rank.",
            format_count(matching->facts.unmatched_calls - matching->facts.rootless_calls).text);
    if (matching->has_nonblocking_collectives)
        table_add_note(table, "Non-blocking collectives are not matched: the waits for them count "
                              "as blocked, but are charged to no rank.");
    if (matching->facts.polling_runs)
        table_add_note(table, "Estimates: polls that follow each other quickly, until one "
                              "succeeds, count as one wait, with the gaps between them.");
    if (matching->facts.doubts_clocks)
        table_add_note(table, "Estimates, since the clocks disagree: a wait at a collective is the "
                              "call's length less the shortest member's. See the report clocks, "
                              "and try --align messages.");
}
