/* Threads that compete for one cpu, while their node has another that is idle or uses no other.
 * A cpu is known only at an interval's begin, so a thread competes only for the cpu on which most
 * of its intervals begin. */
#include "cpu_work.h"

enum {
    FEWEST_BEGINS = 8,
    RUN_PARTS = 10, /* an overlap under one such part of the window is noise */
    IDLE_PARTS = 4, /* a cpu is idle if it is busy for under one such part of the window */
};

/* A row of node:cpu. */
struct load {
    int64_t busy;
    int64_t begins, own_work; /* of the thread at hand */
    int64_t work;             /* of those that compete for it, as is the rest */
    struct range life;
    uint32_t threads, ranks, last_thread;
};

struct census {
    const struct analysis_request *request;
    const struct classes *classes;
    const struct trace *trace;
    struct load *loads;
    uint32_t thread;
    int64_t begins;
};

static struct load *load_of(const struct census *census, int32_t cpu)
{
    uint32_t row = trace_row_of(census->trace, VIEW_NODE_CPU, census->thread, cpu);
    return cpu == NO_CPU || row == NO_ID ? NULL : &census->loads[row];
}

static bool visit_bin_sums(void *context, size_t bin, const struct bin_sums *all_sums, size_t count)
{
    (void)bin;
    struct census *census = context;
    for (const struct bin_sums *sums = all_sums; sums < all_sums + count; sums++) {
        struct load *load = load_of(census, census->trace->kinds[sums->kind].cpu);
        if (!load)
            continue;
        load->busy = sum_add(load->busy, sums->exclusive);
        load->begins += sums->count;
        census->begins += sums->count;
        if (is_shown_work(census->request, census->classes, census->thread, sums->kind))
            load->own_work += sums->exclusive;
    }
    return true;
}

static void add_competitor(const struct census *census, struct load *load)
{
    const struct thread *threads = census->trace->threads, *thread = &threads[census->thread];
    struct range window = census->request->selection.window;
    struct range life = {MAX(thread->life.from, window.from), MIN(thread->life.to, window.to)};
    if (load->threads > 0)
        life = (struct range){MIN(life.from, load->life.from), MAX(life.to, load->life.to)};
    load->ranks += load->threads == 0 || threads[load->last_thread].rank != thread->rank;
    load->threads++;
    load->last_thread = census->thread;
    load->life = life;
    load->work = sum_add(load->work, load->own_work);
}

/* A thread that is not shown keeps its cpus busy all the same. */
static bool count_thread(struct census *census, struct store_reader *reader, struct error *err)
{
    const struct thread *thread = &census->trace->threads[census->thread];
    census->begins = 0;
    if (thread->cpu_count > 0 &&
        !store_bin_sums(reader, census->thread, census->request->selection.window, 1,
                        visit_bin_sums, census, err))
        return false;
    for (size_t i = 0; i < thread->cpu_count; i++) {
        struct load *load = load_of(census, thread->cpus[i]);
        if (!load)
            continue;
        if (load->own_work > 0 && load->begins >= FEWEST_BEGINS &&
            load->begins > census->begins / 2 &&
            thread_has_work_on_cpus(census->request, census->thread))
            add_competitor(census, load);
        load->begins = load->own_work = 0;
    }
    return true;
}

struct verdict {
    int64_t cost, most_overlap;
    uint32_t shared_count, row;
    int32_t idle_cpu;
};

/* Among a node's rows, or a number that they skip. NO_CPU if all are busy. */
static int32_t find_idle_cpu(const struct census *census, uint32_t first, uint32_t end)
{
    const struct row *rows = census->trace->rows[VIEW_NODE_CPU].items;
    int64_t length = range_length(census->request->selection.window);
    int32_t next = 0, skipped = NO_CPU;
    for (uint32_t i = first; i < end; i++) {
        if (census->loads[i].busy < length / IDLE_PARTS)
            return rows[i].cpu;
        skipped = rows[i].cpu > next ? next : skipped;
        next = rows[i].cpu + 1;
    }
    return skipped;
}

static void judge_node(const struct census *census, uint32_t first, uint32_t end,
                       struct verdict *verdict)
{
    int32_t idle_cpu = find_idle_cpu(census, first, end);
    if (idle_cpu == NO_CPU && end - first > 1)
        return;
    for (uint32_t i = first; i < end; i++) {
        const struct load *load = &census->loads[i];
        int64_t overlap = load->work - range_length(load->life);
        /* Where nodes have no names, two ranks' cpus of one number may be on different hosts. */
        if (load->threads < 2 || (load->ranks > 1 && !census->trace->names_nodes) ||
            overlap <= range_length(census->request->selection.window) / RUN_PARTS)
            continue;
        verdict->cost = sum_add(verdict->cost, scale_down(overlap, load->ranks, load->threads));
        verdict->shared_count++;
        if (overlap > verdict->most_overlap)
            *verdict = (struct verdict){verdict->cost, overlap, verdict->shared_count, i, idle_cpu};
    }
}

static void add_finding(const struct census *census, const struct verdict *verdict,
                        struct findings *findings)
{
    struct arena *arena = &findings->arena;
    const struct trace *trace = census->trace;
    const struct row *row = &trace->rows[VIEW_NODE_CPU].items[verdict->row];
    const struct load *load = &census->loads[verdict->row];
    const char *text = arena_printf(
        arena,
        "%s threads competed for cpu %d of node %s, %s; their work overlapped by about %s%s.",
        format_count(load->threads).text, row->cpu, trace->nodes[row->node].label,
        verdict->idle_cpu == NO_CPU
            ? "and no other cpu was used"
            : arena_printf(arena, "while cpu %d had little or no traced work", verdict->idle_cpu),
        format_duration(verdict->most_overlap).text,
        verdict->shared_count > 1 ? arena_printf(arena, ". %s cpus were shared in this way",
                                                 format_count(verdict->shared_count).text)
                                  : "");
    uint32_t rank = load->ranks == 1 ? trace->threads[load->last_thread].rank : NO_ID;
    findings_add(findings, (struct finding){.kind = FINDING_MIGRATION,
                                            .rank = rank,
                                            .cost = verdict->cost,
                                            .is_estimate = true,
                                            .text = text,
                                            .evidence = {"", NO_ID, load->last_thread, load->life},
                                            .report = "migrations"});
}

bool find_shared_cpus(const struct analysis_request *request, const struct classes *classes,
                      struct findings *findings, struct error *err)
{
    const struct trace *trace = store_trace(request->store);
    const struct rows *rows = &trace->rows[VIEW_NODE_CPU];
    struct load *loads = xcalloc(rows->count, sizeof *loads);
    struct census census = {.request = request, .classes = classes, .trace = trace, .loads = loads};
    struct store_reader *reader = store_take_reader(request->store, request->cancel);
    bool ok = true;
    for (; ok && census.thread < trace->thread_count; census.thread++)
        ok = count_thread(&census, reader, err);
    store_give_back(reader);

    struct verdict verdict = {0};
    for (uint32_t first = 0, end = 0; ok && first < rows->count; first = end) {
        while (end < rows->count && rows->items[end].node == rows->items[first].node)
            end++;
        judge_node(&census, first, end, &verdict);
    }
    if (verdict.shared_count > 0)
        add_finding(&census, &verdict, findings);
    free(loads);
    return ok;
}
