#include "matching.h"

#include <pthread.h>

enum { PAGE_SIZE = 32, SLOT_COUNT = 1 << 13 };

struct collective_page {
    uint32_t group;
    uint64_t number;
    bool is_changed;
    struct collective items[PAGE_SIZE];
};

static void save_page(struct collective_pages *pages, struct collective_page *page)
{
    const struct matching *matching = pages->matching;
    if (page && page->is_changed && !pages->has_failed)
        pages->has_failed = !derived_file_write(
            matching->file, bytes_of(page->items, sizeof page->items),
            &matching->group.items[page->group].pages.items[page->number], pages->err);
}

static void load_page(struct collective_pages *pages, struct collective_page *page)
{
    const struct matching *matching = pages->matching;
    struct blob blob = matching->group.items[page->group].pages.items[page->number];
    struct buffer bytes = {0};
    for (size_t i = 0; i < PAGE_SIZE; i++)
        page->items[i] = (struct collective){.awaited_entry = INT64_MIN,
                                             .first_leave = INT64_MAX,
                                             .awaited_thread = NO_ID,
                                             .bytes = -1};
    pages->has_failed =
        pages->has_failed || !derived_file_read(matching->file, blob, &bytes, pages->err);
    if (!pages->has_failed && bytes.size == sizeof page->items)
        memcpy(page->items, bytes.data, bytes.size);
    buffer_free(&bytes);
}

static struct collective_page *page_at(struct collective_pages *pages, uint32_t group,
                                       uint64_t number)
{
    if (!pages->slots)
        pages->slots = xcalloc(SLOT_COUNT, sizeof *pages->slots);
    struct collective_page **slot = &pages->slots[(group * 2654435761U + number) % SLOT_COUNT];
    if (*slot && (*slot)->group == group && (*slot)->number == number)
        return *slot;
    save_page(pages, *slot);
    if (!*slot)
        *slot = xmalloc(sizeof **slot);
    (*slot)->group = group;
    (*slot)->number = number;
    (*slot)->is_changed = false;
    load_page(pages, *slot);
    return *slot;
}

const struct collective *collective_at(struct collective_pages *pages, uint32_t group,
                                       uint64_t number)
{
    return &page_at(pages, group, number / PAGE_SIZE)->items[number % PAGE_SIZE];
}

static bool is_rootless(const struct collective *collective)
{
    return !collective->has_root || collective->awaited_thread == NO_ID;
}

const struct collective *collective_of(struct collective_pages *pages, const struct tape_call *call)
{
    if (call->group == NO_ID || call->number >= pages->matching->group.items[call->group].matched)
        return NULL;
    const struct collective *collective = collective_at(pages, call->group, call->number);
    return is_rootless(collective) ? NULL : collective;
}

bool collective_pages_close(struct collective_pages *pages)
{
    for (size_t i = 0; pages->slots && i < SLOT_COUNT; i++) {
        save_page(pages, pages->slots[i]);
        free(pages->slots[i]);
    }
    free(pages->slots);
    return !pages->has_failed;
}

/* ---- Joining ---- */

struct collective_joiner {
    struct matching *matching;
    struct map group_by_key;
    struct collective_pages pages;
    struct error failure;
    pthread_mutex_t lock;
};

/* A rank's calls of one name on one communicator. Each further thread that makes such calls is in
 * a group of its own, with the threads that have the same place in the other ranks. */
struct match_count {
    uint32_t thread, place;
    uint64_t calls;
};

struct collective_joiner *collective_joiner_new(struct matching *matching)
{
    struct collective_joiner *joiner = xcalloc(1, sizeof *joiner);
    joiner->matching = matching;
    joiner->pages = (struct collective_pages){.matching = matching, .err = &joiner->failure};
    pthread_mutex_init(&joiner->lock, NULL);
    return joiner;
}

void collective_counters_free(struct collective_counters *counters)
{
    free(counters->counts.items);
    map_free(&counters->by_key);
    map_free(&counters->plain_states);
}

static bool read_fields(struct collective_counters *counters, struct store_reader *reader,
                        uint32_t thread, uint32_t state, const struct call *call,
                        struct detail *detail, struct error *err)
{
    if (!call->detail || map_get(&counters->plain_states, state) != NO_ID)
        return true;
    if (!store_detail(reader, thread, call->detail, detail, err))
        return false;
    /* Unpacking attributes is slow, and a format that gives fields gives them to every call. */
    if (!detail->present)
        map_put(&counters->plain_states, state, 0);
    return true;
}

static struct match_count *count_of(struct collective_counters *counters, uint64_t key,
                                    uint32_t thread)
{
    uint32_t id = map_get(&counters->by_key, key);
    if (id >= counters->counts.count) {
        id = (uint32_t)counters->counts.count;
        ARRAY_PUSH(&counters->counts, (struct match_count){.thread = thread});
        map_put(&counters->by_key, key, id);
    }
    struct match_count *count = &counters->counts.items[id];
    if (count->thread != thread)
        *count = (struct match_count){thread, count->place + 1, 0};
    return count;
}

static uint32_t group_of(struct collective_joiner *joiner, const struct collective_group *about)
{
    struct matching *matching = joiner->matching;
    uint32_t id = map_get(&joiner->group_by_key, about->key);
    if (id != NO_ID)
        return id;
    id = (uint32_t)matching->group.count;
    ARRAY_PUSH(&matching->group, *about);
    map_put(&joiner->group_by_key, about->key, id);
    if (!about->operation)
        matching->group.items[id].operation = operation_named(
            text_of(matching->trace->states[trace_state_of(matching->trace, about->kind)].name));
    return id;
}

/* Ties go to the lowest thread, so the order of joining does not matter. */
static void add_member(struct collective *collective, const struct collective_part *part)
{
    struct range time = part->time;
    if (part->is_awaited &&
        (time.from > collective->awaited_entry ||
         (time.from == collective->awaited_entry && part->thread < collective->awaited_thread))) {
        collective->awaited_entry = time.from;
        collective->awaited_thread = part->thread;
    }
    if (collective->members == 0 || time.from > collective->last_entry ||
        (time.from == collective->last_entry && part->thread < collective->last_thread)) {
        collective->last_entry = time.from;
        collective->last_thread = part->thread;
    }
    int64_t length = range_length(time), shortest = range_length(collective->shortest);
    if (collective->members++ == 0 || length < shortest ||
        (length == shortest && part->thread < collective->shortest_thread)) {
        collective->shortest = time;
        collective->shortest_thread = part->thread;
    }
    collective->has_root |= !part->lacks_root;
    collective->first_leave = MIN(collective->first_leave, time.to);
    collective->total = sum_add(collective->total, length);
    collective->bytes = MAX(collective->bytes, part->bytes);
}

bool collective_add(struct collective_joiner *joiner, const struct collective_group *about,
                    const struct collective_part *part, uint32_t *group_id, struct error *err)
{
    pthread_mutex_lock(&joiner->lock);
    *group_id = group_of(joiner, about);
    struct collective_group *group = &joiner->matching->group.items[*group_id];
    group->members += part->number == 0;
    group->calls++;
    group->most = MAX(group->most, part->number + 1);
    if (part->number / PAGE_SIZE == group->pages.count)
        ARRAY_PUSH(&group->pages, (struct blob){0});
    struct collective_page *page = page_at(&joiner->pages, *group_id, part->number / PAGE_SIZE);
    page->is_changed = true;
    add_member(&page->items[part->number % PAGE_SIZE], part);
    bool ok = !joiner->pages.has_failed;
    if (!ok)
        *err = joiner->failure;
    pthread_mutex_unlock(&joiner->lock);
    return ok;
}

bool collective_join(struct collective_joiner *joiner, struct collective_counters *counters,
                     struct store_reader *reader, uint32_t thread, const struct call *call,
                     struct tape_call *taped, struct error *err)
{
    struct matching *matching = joiner->matching;
    const struct trace *trace = matching->trace;
    uint32_t state = trace_state_of(trace, call->kind);
    struct detail detail = {0};
    if (!read_fields(counters, reader, thread, state, call, &detail, err))
        return false;
    uint64_t key = hash_number(state, 0);
    if (detail_has(&detail, FIELD_COMMUNICATOR))
        key = hash_number((uint64_t)detail.fields[FIELD_COMMUNICATOR], key);
    struct match_count *count = count_of(counters, key, thread);
    taped->number = count->calls++;
    taped->is_root = detail_has(&detail, FIELD_ROOT) &&
                     detail.fields[FIELD_ROOT] == trace->ranks[trace->threads[thread].rank].number;
    unsigned classes = matching->classes->of_kind[call->kind];
    bool is_awaited =
        classes & CLASS_EVERYONE || taped->is_root == ((classes & CLASS_BROADCAST) != 0);

    struct collective_group about = {.key = key + count->place,
                                     .has_communicator = detail_has(&detail, FIELD_COMMUNICATOR),
                                     .is_guess = (classes & CLASS_EVERYONE) == CLASS_EXCHANGE,
                                     .communicator = detail.fields[FIELD_COMMUNICATOR],
                                     .kind = call->kind};
    struct collective_part part = {taped->number,
                                   thread,
                                   {call->enter, call->leave},
                                   detail_has(&detail, FIELD_BYTES) ? detail.fields[FIELD_BYTES]
                                                                    : -1,
                                   is_awaited,
                                   !(classes & CLASS_EVERYONE) && !detail_has(&detail, FIELD_ROOT)};
    return collective_add(joiner, &about, &part, &taped->group, err);
}

/* Keeps the collectives that every member came to, if the counts make the matching believable. */
static void judge_group(struct collective_joiner *joiner, uint32_t id)
{
    struct matching_facts *facts = &joiner->matching->facts;
    struct collective_group *group = &joiner->matching->group.items[id];
    uint64_t whole = 0, rootless = 0, apart = 0;
    for (; whole < group->most; whole++) {
        const struct collective *collective = collective_at(&joiner->pages, id, whole);
        if (collective->members != group->members)
            break;
        rootless += is_rootless(collective);
        apart += collective->first_leave < collective->awaited_entry;
    }
    /* An MPI run may be cut short within a collective. A profile of kernels may also begin late. */
    unsigned classes = joiner->matching->classes->of_kind[group->kind];
    bool counts_agree = group->most - whole <= (classes & CLASS_MPI ? 1U : 0U);
    if (group->members < 2)
        return;
    /* Exchanges between pairs, in turn, do not all run at one moment. */
    if (group->is_adrift || !(group->has_communicator || counts_agree) ||
        (group->is_guess && 4 * apart > whole)) {
        facts->unmatched_calls += group->calls;
        return;
    }
    uint64_t matched_calls = (whole - rootless) * group->members;
    group->matched = whole;
    group->has_roots = rootless == 0;
    facts->guesses_exchanges |= group->is_guess;
    facts->assumes_world |= matched_calls && !group->has_communicator;
    facts->matched_calls += matched_calls;
    facts->unmatched_calls += group->calls - matched_calls;
    facts->rootless_calls += rootless * group->members;
    if (classes & CLASS_EVERYONE && !group->is_guess && !rootless) {
        facts->barriers += whole;
        facts->backward_barriers += apart;
        facts->backward_in_communicators += group->has_communicator ? apart : 0;
    }
}

bool collective_joiner_finish(struct collective_joiner *joiner, struct error *err)
{
    for (uint32_t id = 0; id < joiner->matching->group.count; id++)
        judge_group(joiner, id);
    bool ok = collective_pages_close(&joiner->pages);
    if (!ok)
        *err = joiner->failure;
    map_free(&joiner->group_by_key);
    pthread_mutex_destroy(&joiner->lock);
    free(joiner);
    return ok;
}
