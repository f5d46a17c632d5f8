#include "sweep.h"

#include "layup/base/map.h"

#include <regex.h>
#include <sqlite3.h>
#include <stdio.h>

enum { SLOWNESS = IS_SANITIZED ? 5 : 1 };

void run_sql(const char *name, const char *sql)
{
    sqlite3 *database;
    require(sqlite3_open(scratch_path(name), &database) == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
    if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
        test_stop(__FILE__, __LINE__, "%s: %s", sql, sqlite3_errmsg(database));
    sqlite3_close(database);
}

int sweep_setup(void **state)
{
    scratch_path("");
    setenv("LAYUP", FAULTY_PROGRAM, 1);
    run_sql("calls.sqlite",
            "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
            "INSERT INTO StringIds VALUES (1, 'poll'), (2, 'read');"
            "CREATE TABLE OSRT_API (start, end, globalTid, nameId);"
            "INSERT INTO OSRT_API VALUES (10, 20, 16777225, 1), (30, 90, 16777226, 2);"
            "CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid);"
            "INSERT INTO NVTX_EVENTS VALUES (0, 90, 59, 'step', 16777225)");
    return run_shell("cp -r %s/{heat.csv.gz,training.json.gz,solver} %s . && gzip -k calls.sqlite",
                     source_path("sample-logs"), source_path("tests/tui/pieces.slog"))
        .status;
}

bool sweep_trace(size_t index)
{
    const char *list = getenv("LAYUP_SWEEP_TRACES");
    struct text rest =
        text_of(list ? list : "heat.csv.gz:training.json.gz:solver:pieces.slog:calls.sqlite.gz");
    while (index-- > 0)
        text_split(&rest, ':');
    char path[4096];
    struct text next = text_split(&rest, ':');
    snprintf(path, sizeof path, "%.*s", TEXT_ARGS(next));
    return path[0] && setenv("TRACE", path, 1) == 0;
}

const size_t *sweep_choose(struct fault fault)
{
    static struct map tried;
    static ARRAY(size_t) chosen;
    static uint64_t seed;
    const char *extent = getenv("LAYUP_SWEEP");
    bool takes_all = text_is(text_of(extent), "calls");
    struct text log = file_content(scratch_path("sites"));
    uint64_t *sites = xcalloc(log.size + 1, 1);
    require(sites);
    memcpy(sites, log.data, log.size);

    /* Of a place's calls, any may stand for it. */
    struct map seen = {0};
    size_t count = log.size / sizeof *sites, start = random_below(&seed, count + 1);
    chosen.count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = (start + i) % count;
        sites[at] = text_hash(text_of(fault.action), sites[at]);
        if (takes_all ||
            (map_get(&tried, sites[at]) == NO_ID && map_get(&seen, sites[at]) == NO_ID)) {
            map_put(&seen, sites[at], 0);
            ARRAY_PUSH(&chosen, at + 1);
        }
    }
    size_t kept = extent ? chosen.count : MIN(chosen.count, fault.sample);
    for (size_t i = 0; i < kept; i++) {
        size_t other = i + random_below(&seed, chosen.count - i), number = chosen.items[other];
        chosen.items[other] = chosen.items[i];
        chosen.items[i] = number;
        map_put(&tried, sites[number - 1], 0);
    }
    chosen.count = kept;
    ARRAY_PUSH(&chosen, 0);
    map_free(&seen);
    free(sites);
    return chosen.items;
}

struct trial {
    struct outcome outcome;
    const char *aftermath;
};

static struct trial try_with(const char *settings, struct scenario scenario)
{
    struct trial trial = {run_shell("{ %s; } &>/dev/null; export %s; %s",
                                    scenario.before ? scenario.before : ":", settings,
                                    scenario.command)};
    trial.aftermath = run_shell("{ %s; } 2>&1; find . -name '.layup-*' -o -name '.*.tmp'",
                                scenario.after ? scenario.after : ":")
                          .out;
    return trial;
}

static bool matches(const char *text, const char *pattern)
{
    regex_t compiled;
    require(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) == 0);
    bool is_found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_found;
}

/* NULL if all is well. */
static const char *judge(struct fault fault, struct trial trial, struct trial usual,
                         const char *untouched)
{
    struct outcome outcome = trial.outcome;
    if (matches(outcome.errors, "Sanitizer|runtime error"))
        return "a sanitizer objects";
    if (outcome.status == 0 && strcmp(outcome.out, usual.outcome.out) != 0)
        return "the output differs";
    if (outcome.status == 0 && !strstr(outcome.errors, usual.outcome.errors))
        return "a warning is lost";
    if (outcome.status == 0)
        return strcmp(trial.aftermath, usual.aftermath) == 0 ? NULL : "what it left differs";
    if (outcome.status != (strcmp(fault.action, "kill") == 0 ? 128 + 9 : 1))
        return "the status is wrong";
    if (!matches(outcome.errors, fault.words))
        return "the error does not name the cause";
    if (!text_starts(text_of(usual.outcome.out), outcome.out))
        return "part of a different output came first";
    bool is_whole = strcmp(trial.aftermath, usual.aftermath) == 0;
    return is_whole || strcmp(trial.aftermath, untouched) == 0 ? NULL : "it left something behind";
}

size_t sweep(struct fault fault, struct scenario scenario)
{
    static size_t sweeps;
    if (sweeps++ % SLOWNESS != 0 && !getenv("LAYUP_SWEEP"))
        return 0;
    char settings[128];
    snprintf(settings, sizeof settings, "FAULT_CALL=%s FAULT_LOG=sites", fault.call);
    struct trial usual = try_with(settings, scenario);
    if (usual.outcome.status != 0)
        test_stop(__FILE__, __LINE__, "%s: %s", scenario.command, usual.outcome.errors);
    const char *untouched =
        try_with("FAULT_CALL=", (struct scenario){scenario.before, ":", scenario.after}).aftermath;

    size_t tried = 0, wrong = 0;
    for (const size_t *at = sweep_choose(fault); *at; at++, tried++) {
        snprintf(settings, sizeof settings, "FAULT_CALL=%s FAULT_ACTION=%s FAULT_AT=%zu",
                 fault.call, fault.action, *at);
        struct trial trial = try_with(settings, scenario);
        const char *complaint = judge(fault, trial, usual, untouched);
        if (!complaint)
            continue;
        wrong++;
        fprintf(stderr, "WRONG: %s (status %d): TRACE=%s %s %s\n%.2000s", complaint,
                trial.outcome.status, text_of(getenv("TRACE")).data, settings, scenario.command,
                trial.outcome.errors);
    }
    if (getenv("LAYUP_SWEEP"))
        fprintf(stderr, "%zu tried, %zu wrong: %s %s\n", tried, wrong,
                text_of(getenv("TRACE")).data, scenario.command);
    return wrong;
}
