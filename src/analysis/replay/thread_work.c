#include "thread_work.h"

#include "analysis/core/call_site.h"
#include "analysis/core/in_view.h"
#include "analysis/waits/rank_times.h"
#include "layup/record/stacks.h"
#include "layup/store/running.h"
#include "layup/trace/attributes.h"

/* The first three are work. */
enum role {
    ROLE_REGION,
    ROLE_TASK,
    ROLE_IO,
    ROLE_WAIT,
    ROLE_LOCK,
    ROLE_TEAM_BARRIER,
    ROLE_BARRIER,
    ROLE_SAMPLE,
    ROLE_NONE
};

/* What the threads of a team do between two of its barriers. */
struct phase {
    uint32_t holdup, members, busiest;
    int64_t sum, most;
    struct range time;    /* of the busiest */
    struct range meeting; /* in which all were in the barrier that ends it */
};

struct open_role {
    enum role role;
    int64_t end;
};

struct rank_walk {
    const struct analysis_request *request;
    const struct trace *trace;
    struct thread_work *work;
    const enum role *roles;
    struct store_reader *reader;
    struct error *err;
    bool has_failed;
    struct site_reader sites;
    struct buffer key, name, value;
    ARRAY(struct phase) phases;
    struct map phase_places;
};

struct thread_walk {
    struct rank_walk *rank;
    uint32_t thread;
    bool is_running, is_in_team;
    ARRAY(struct open_role) stack;
    int64_t time, useful, serial;
    struct label longest_serial;
    struct map passages; /* how often it has passed each pthread barrier */

    uint64_t team_phase; /* its key; 0 before the first region */
    uint32_t team_holdup;
    int64_t team_work, own_work; /* in the OpenMP phase, and since the last pthread barrier */
    int64_t team_since, own_since, team_until;
};

static enum role role_of(const struct trace *trace, const struct classes *classes, uint32_t kind)
{
    static const struct {
        const char *name;
        enum role role;
    } named[] = {
        {PARALLEL_STATE, ROLE_REGION},
        {TASK_STATE, ROLE_TASK},
        {BARRIER_STATE, ROLE_TEAM_BARRIER},
        {CRITICAL_STATE, ROLE_LOCK},
        {OMP_LOCK_STATE, ROLE_LOCK},
        {"pthread_mutex_lock", ROLE_LOCK},
        {"pthread_rwlock_rdlock", ROLE_LOCK},
        {"pthread_rwlock_wrlock", ROLE_LOCK},
        {"pthread_barrier_wait", ROLE_BARRIER},
    };
    uint32_t state = trace_state_of(trace, kind);
    bool is_unfinished = trace->kinds[kind].flags & KIND_UNFINISHED;
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcmp(trace->states[state].name, named[i].name) == 0)
            return is_unfinished && named[i].role > ROLE_WAIT ? ROLE_WAIT : named[i].role;
    if (classes->of_kind[kind] & (CLASS_WAIT | CLASS_MPI))
        return ROLE_WAIT;
    if (classes->of_kind[kind] & CLASS_IO)
        return ROLE_IO;
    return state_is_sampled(trace, state) ? ROLE_SAMPLE : ROLE_NONE;
}

/* It lasts until the next call. */
static struct text attribute(struct rank_walk *rank, const struct detail *detail, const char *name)
{
    return detail_find(detail, name, &rank->name, &rank->value) ? buffer_text(&rank->value)
                                                                : TEXT("");
}

static uint32_t holdup_of(struct rank_walk *rank, enum role role, struct text name,
                          struct text site)
{
    struct thread_work *work = rank->work;
    buffer_clear(&rank->key);
    buffer_add_byte(&rank->key, (char)('a' + role));
    buffer_add_text(&rank->key, name.size ? name : site);
    uint32_t id = names_add(&work->keys, buffer_text(&rank->key));
    if (id == work->holdups.count)
        ARRAY_PUSH(&work->holdups,
                   (struct holdup){role == ROLE_LOCK, role == ROLE_REGION,
                                   arena_copy(&work->arena, name), arena_copy(&work->arena, site),
                                   "", .latest_thread = NO_ID});
    return id;
}

/* ---- Phases ---- */

static void join_phase(struct thread_walk *walk, uint64_t key, uint32_t holdup, int64_t work,
                       struct range time, struct range meeting)
{
    struct rank_walk *rank = walk->rank;
    uint32_t place = map_get(&rank->phase_places, key);
    if (place == NO_ID) {
        place = (uint32_t)rank->phases.count;
        map_put(&rank->phase_places, key, place);
        ARRAY_PUSH(&rank->phases, (struct phase){.holdup = holdup, .meeting = meeting});
    }
    struct phase *phase = &rank->phases.items[place];
    phase->members++;
    phase->sum = sum_add(phase->sum, work);
    phase->meeting =
        (struct range){MAX(phase->meeting.from, meeting.from), MIN(phase->meeting.to, meeting.to)};
    if (work >= phase->most) {
        phase->most = work;
        phase->busiest = walk->thread;
        phase->time = time;
    }
}

/* Tasks that a thread runs in a barrier or after its part of a region count too, so a phase ends
 * only when the thread's next one begins. */
static void begin_team_phase(struct thread_walk *walk, uint64_t key)
{
    if (walk->team_phase)
        join_phase(walk, walk->team_phase, walk->team_holdup, walk->team_work,
                   (struct range){walk->team_since, MAX(walk->team_since, walk->team_until)},
                   (struct range){0, 0});
    walk->team_phase = key;
    walk->team_work = 0;
    walk->team_since = walk->time;
}

static void settle_phases(struct rank_walk *rank, uint32_t *team)
{
    for (size_t i = 0; i < rank->phases.count; i++) {
        const struct phase *phase = &rank->phases.items[i];
        struct holdup *holdup = &rank->work->holdups.items[phase->holdup];
        /* Threads that were never in the barrier together passed it in different groups. */
        if (phase->members < 2 || !phase->sum || phase->meeting.from > phase->meeting.to)
            continue;
        int64_t mean = phase->sum / phase->members, excess = phase->most - mean;
        *team = holdup->is_openmp ? MAX(*team, phase->members) : *team;
        holdup->count++;
        holdup->most = sum_add(holdup->most, phase->most);
        holdup->mean = sum_add(holdup->mean, mean);
        holdup->gain = sum_add(holdup->gain, excess);
        holdup->lost = sum_add(holdup->lost, scale_down(excess, phase->members, 1));
        if (excess > holdup->longest) {
            holdup->longest = excess;
            holdup->evidence = (struct label){"", NO_ID, phase->busiest, phase->time};
        }
    }
    rank->phases.count = 0;
    map_clear(&rank->phase_places);
}

/* ---- One thread ---- */

static void spend_until(struct thread_walk *walk, int64_t time)
{
    struct range stretch = {walk->time, MAX(time, walk->time)};
    int64_t length = common_length(stretch, walk->rank->request->selection.window);
    size_t depth = walk->stack.count;
    walk->time = stretch.to;
    if (depth ? walk->stack.items[depth - 1].role >= ROLE_WAIT : !walk->is_running)
        return;
    walk->useful += length;
    walk->own_work += length;
    if (depth && walk->stack.items[0].role <= ROLE_TASK) {
        walk->team_work += length;
        walk->team_until = stretch.to;
    } else if (!depth) {
        walk->serial += length;
        if (length > range_length(walk->longest_serial.time))
            walk->longest_serial = (struct label){"", NO_ID, walk->thread, stretch};
    }
}

static void advance(struct thread_walk *walk, int64_t time)
{
    while (walk->stack.count && walk->stack.items[walk->stack.count - 1].end <= time) {
        struct open_role open = walk->stack.items[walk->stack.count - 1];
        spend_until(walk, open.end);
        if (--walk->stack.count == 1 && open.role == ROLE_TEAM_BARRIER && walk->team_phase)
            begin_team_phase(walk, hash_number(1, walk->team_phase) | 1);
    }
    spend_until(walk, time);
}

static void wait_for_lock(struct thread_walk *walk, const struct interval *wait,
                          const struct detail *detail, struct text site)
{
    struct rank_walk *rank = walk->rank;
    struct range time = part_in_window(wait, rank->request->selection.window);
    if (time.from >= time.to)
        return;
    uint32_t id = holdup_of(rank, ROLE_LOCK, attribute(rank, detail, "object"), site);
    struct holdup *lock = &rank->work->holdups.items[id];
    if (lock->latest_thread != walk->thread) {
        lock->latest_thread = walk->thread;
        lock->of_thread = 0;
        lock->waiters++;
    }
    lock->count++;
    lock->lost = sum_add(lock->lost, range_length(time));
    lock->of_thread = sum_add(lock->of_thread, range_length(time));
    lock->of_rank = MAX(lock->of_rank, lock->of_thread);
    if (range_length(time) > lock->longest) {
        lock->longest = range_length(time);
        lock->evidence =
            (struct label){"", trace_state_of(rank->trace, wait->kind), walk->thread, time};
        lock->site = arena_copy(&rank->work->arena, site);
        lock->releaser = arena_copy(&rank->work->arena, attribute(rank, detail, "released by"));
    }
}

static void pass_barrier(struct thread_walk *walk, const struct interval *wait,
                         const struct detail *detail, struct text site)
{
    uint64_t barrier = text_hash(attribute(walk->rank, detail, "address"), 0);
    uint32_t passages = map_get(&walk->passages, barrier) + 1; /* NO_ID wraps round to 0 */
    map_put(&walk->passages, barrier, passages);
    join_phase(walk, hash_number(passages, barrier),
               holdup_of(walk->rank, ROLE_BARRIER, TEXT(""), site), walk->own_work,
               (struct range){MIN(walk->own_since, wait->begin), wait->begin},
               (struct range){wait->begin, wait->end});
    walk->own_work = 0;
    walk->own_since = wait->end;
}

static bool enter(struct thread_walk *walk, const struct interval *call, enum role role)
{
    struct rank_walk *rank = walk->rank;
    struct detail detail = {0};
    if (role == ROLE_WAIT || role == ROLE_IO || role == ROLE_TASK)
        return true;
    if (call->detail && !store_detail(rank->reader, walk->thread, call->detail, &detail, rank->err))
        return false;
    struct text site = site_text(&rank->sites, &detail);
    if (role == ROLE_LOCK) {
        wait_for_lock(walk, call, &detail, site);
    } else if (role == ROLE_BARRIER) {
        pass_barrier(walk, call, &detail, site);
    } else if (role == ROLE_REGION && !walk->stack.count) {
        walk->is_in_team = true;
        begin_team_phase(walk, text_hash(attribute(rank, &detail, "region"), 1) | 1);
        walk->team_holdup = holdup_of(rank, ROLE_REGION, TEXT(""), site);
    } else if (role == ROLE_TEAM_BARRIER && walk->stack.count == 1 && site.size) {
        walk->team_holdup = holdup_of(rank, ROLE_REGION, TEXT(""), site);
    }
    return true;
}

static bool visit_intervals(void *context, const struct interval *calls, size_t count)
{
    struct thread_walk *walk = context;
    struct rank_walk *rank = walk->rank;
    for (const struct interval *call = calls; call < calls + count; call++) {
        enum role role = rank->roles[call->kind];
        if (role == ROLE_NONE ||
            (role == ROLE_SAMPLE && walk->stack.count && walk->stack.items[0].end > call->begin))
            continue;
        if (role == ROLE_SAMPLE) {
            if (walk->thread ==
                    rank->trace->ranks[rank->trace->threads[walk->thread].rank].first_thread &&
                call->begin >= rank->request->selection.window.from)
                rank->work->serial_of_state[trace_state_of(rank->trace, call->kind)] +=
                    call->exclusive;
            continue;
        }
        advance(walk, call->begin);
        if (!enter(walk, call, role))
            return !(rank->has_failed = true);
        ARRAY_PUSH(&walk->stack, (struct open_role){role, call->end});
    }
    return true;
}

static bool walk_thread(struct thread_walk *walk)
{
    struct rank_walk *rank = walk->rank;
    struct range life = rank->trace->threads[walk->thread].life;
    /* Barriers are told apart by counting them, from the thread's start. */
    struct scan scan = {.thread = walk->thread,
                        .window = {life.from, rank->request->selection.window.to},
                        .exclusive = EXCLUSIVE_IN_WINDOW};
    uint32_t running = NO_ID;
    bool ok = store_running_kind(rank->reader, walk->thread, &running, rank->err);
    walk->is_running = running != NO_ID;
    walk->time = walk->own_since = life.from;
    ok = ok &&
         (scan.window.from >= scan.window.to ||
          store_scan(rank->reader, &scan, visit_intervals, walk, rank->err)) &&
         !rank->has_failed;
    advance(walk, life.to);
    begin_team_phase(walk, 0);
    free(walk->stack.items);
    map_free(&walk->passages);
    return ok;
}

/* ---- One rank ---- */

/* A main thread that only joins the others is no worker, nor is a helper that sleeps. */
static bool is_worker(const struct thread_walk *walk, struct range window)
{
    return walk->is_in_team || walk->useful > range_length(window) / 100;
}

static void add_up_rank(struct rank_walk *rank, const struct thread_walk *walks, size_t count)
{
    struct thread_work *work = rank->work;
    uint32_t team = 0;
    settle_phases(rank, &team);
    for (size_t i = 0; i < work->holdups.count; i++) {
        work->holdups.items[i].gain =
            sum_add(work->holdups.items[i].gain, work->holdups.items[i].of_rank);
        work->holdups.items[i].of_rank = 0;
    }
    size_t workers = 0;
    int64_t beside = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_worker(&walks[i], rank->request->selection.window))
            continue;
        workers++;
        beside += i ? walks[i].serial : 0;
        work->useful = sum_add(work->useful, walks[i].useful);
        work->most_useful = MAX(work->most_useful, walks[i].useful);
    }
    work->worker_count += workers;
    work->rank_count += workers > 1;
    if (team < 2 || !walks->is_in_team || beside > walks->serial / 10)
        return;
    work->team = MAX(work->team, team);
    work->serial += walks->serial;
    work->serial_gain += walks->serial - walks->serial / team;
    if (range_length(walks->longest_serial.time) > range_length(work->longest_serial.time))
        work->longest_serial = walks->longest_serial;
}

static bool walk_rank(struct rank_walk *rank, const struct rank *about)
{
    struct thread_walk *walks = xcalloc(about->thread_count, sizeof *walks);
    size_t count = 0;
    bool ok = true;
    for (uint32_t thread = about->first_thread;
         ok && thread < about->first_thread + about->thread_count; thread++)
        if (!*rank->trace->threads[thread].device) {
            walks[count] = (struct thread_walk){.rank = rank, .thread = thread};
            ok = walk_thread(&walks[count++]);
        }
    if (ok)
        add_up_rank(rank, walks, count);
    free(walks);
    return ok;
}

bool thread_work_compute(const struct analysis_request *request, const struct classes *classes,
                         struct thread_work *work, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    *work = (struct thread_work){0};
    if (trace->thread_count == trace->rank_count ||
        (trace_find_state(trace, PARALLEL_STATE) == NO_ID &&
         trace_find_state(trace, THREAD_START_STATE) == NO_ID))
        return true;
    if (!check_total_time(request, err))
        return false;
    work->serial_of_state =
        arena_allocate(&work->arena, trace->state_count, sizeof *work->serial_of_state);
    enum role *roles = xcalloc(trace->kind_count, sizeof *roles);
    for (uint32_t kind = 0; kind < trace->kind_count; kind++)
        roles[kind] = role_of(trace, classes, kind);
    struct rank_walk walk = {
        request,   trace, work, roles, store_take_reader(request->store, request->cancel),
        .err = err};
    bool ok = true;
    for (uint32_t rank = 0; ok && rank < trace->rank_count; rank++)
        ok = !rank_is_shown(trace, &request->selection, rank) ||
             walk_rank(&walk, &trace->ranks[rank]);
    store_give_back(walk.reader);
    site_reader_free(&walk.sites);
    buffer_free(&walk.key);
    buffer_free(&walk.name);
    buffer_free(&walk.value);
    free(walk.phases.items);
    map_free(&walk.phase_places);
    free(roles);
    return ok;
}

void thread_work_free(struct thread_work *work)
{
    free(work->holdups.items);
    names_free(&work->keys);
    arena_free(&work->arena);
}
