#include "commands.h"

enum {
    TRACE_OPTIONS = OPTIONS_GENERAL | OPTIONS_READING,
    PICTURE_OPTIONS = TRACE_OPTIONS | OPTIONS_SELECTION | OPTIONS_STEPS | OPTIONS_LOOK |
                      OPTIONS_FRAME | OPTIONS_COUNTERS,
    RESULT_OPTIONS = TRACE_OPTIONS | OPTIONS_FORMAT | OPTIONS_OUTPUT,
};

const struct command commands[] = {
    {
        .name = "",
        .usage = "[OPTION...] FILE...",
        .summary = "Show what every rank, thread, cpu and GPU stream of a parallel program did",
        .details = "Opens the files as one trace in the viewer, where ? lists the keys. Without a "
                   "terminal on standard output it writes one frame, as 'layup show' does. Without "
                   "a FILE it offers the traces in this folder, and the recent ones.\n"
                   "FILE is a file, a folder, or - for standard input. Its format is known by its "
                   "content, and gzip and zstd are unpacked. A trace is read once and never "
                   "changed; its index is kept in $LAYUP_CACHE_DIR, or else $XDG_CACHE_HOME/layup.",
        .groups = PICTURE_OPTIONS | OPTIONS_VIEWER,
        .needs_files = true,
        .examples =
            {
                {"layup trace.json.gz", "open a trace"},
                {"layup rank*.json --view rank", "several files, with a row for each rank"},
                {"layup run.csv --from 1.5s --to 1.6s --hide 'MPI_*'", "begin at a window"},
            },
        .run = view_command,
    },
    {
        .name = "show",
        .usage = "[OPTION...] FILE...",
        .summary = "Write one frame of the viewer to standard output",
        .details = "Of a .stats file it draws the first table, or the one that --table names.",
        .groups = PICTURE_OPTIONS | OPTIONS_TABLE_CHOICE,
        .needs_files = true,
        .examples =
            {
                {"layup show run.csv --size 120x40", "a picture for a job's log"},
                {"layup show run.csv --view node:cpu --color always | less -R",
                 "the cpus, in colour, through a pager"},
            },
        .run = show_command,
    },
    {
        .name = "stats",
        .usage = "[OPTION...] FILE...",
        .summary = "Write tables of times and counts, exact for any window",
        .details = "A table is ROWS/COLUMNS[/MEASURE]. ROWS and COLUMNS are each one of bin (Time "
                   "Bin), node, rank, thread, cpu, type (the state), category and all, or two of "
                   "them joined by a colon.\n"
                   "MEASURE is sum(duration), the default, for the time as the innermost state; "
                   "sum(inclusive) for the plain sum of lengths; or count for the intervals that "
                   "begin in the window; or min, max, mean, p50, p90 or p99 of (duration) or "
                   "(inclusive). Times are seconds.\n"
                   "Without --table or --report it writes the six tables of a Jumpshot .stats "
                   "file. The format "
                   "is text on a terminal, and stats elsewhere.",
        .groups = RESULT_OPTIONS | OPTIONS_SELECTION | OPTIONS_TABLE_CHOICE | OPTIONS_STEPS |
                  OPTIONS_TABLES | OPTIONS_COUNTERS,
        .needs_files = true,
        .examples =
            {
                {"layup stats run.csv --table type/all", "the time in each state"},
                {"layup stats run.csv --table rank/type/count --format csv",
                 "each rank's calls, for a spreadsheet"},
                {"layup stats run.csv --report waits", "who waited, and who caused it"},
                {"layup stats run.csv --report instances --where 'MPI_ dur>1ms' --limit 10",
                 "the ten longest of some calls"},
                {"layup stats run.csv --from 2s --to 3s -o second.stats",
                 "the six tables of one second"},
            },
        .run = stats_command,
    },
    {
        .name = "info",
        .usage = "[OPTION...] FILE...",
        .summary = "Tell a trace's format, counts, span, rows and warnings",
        .groups = RESULT_OPTIONS,
        .needs_files = true,
        .examples =
            {
                {"layup info trace.json.gz", "what is in a trace"},
                {"layup info rank*.json --format json", "the same for a script"},
            },
        .run = info_command,
    },
    {
        .name = "findings",
        .usage = "[OPTION...] FILE...",
        .summary = "Say who and what made the run slow",
        .details =
            "It looks for stragglers, slow nodes, slow steps, idle GPUs, warm-up, finish skew, "
            "migration, clock skew and hangs, and ranks them by the time that they cost. Each "
            "comes with the command that shows its evidence.",
        .groups = RESULT_OPTIONS | OPTIONS_SELECTION | OPTIONS_STEPS,
        .needs_files = true,
        .examples =
            {
                {"layup findings run/", "the whole run"},
                {"layup findings run/ --from 10s --format json",
                 "without the start-up, for a script"},
            },
        .run = findings_command,
    },
    {
        .name = "diff",
        .usage = "[OPTION...] BEFORE AFTER",
        .summary = "Show what changed between two runs",
        .details =
            "A sentence says what changed and why. With --vs each side may be several runs, and "
            "--fail-above then passes a change within their spread.\n"
            "It lists each state's change in time and count, largest first, and for each step "
            "where the runs have steps. Name a run of many files by its folder.",
        .groups = RESULT_OPTIONS | OPTIONS_SELECTION | OPTIONS_STEPS | OPTIONS_DIFF,
        .needs_files = true,
        .examples =
            {
                {"layup diff before/ after/", "where the time went"},
                {"layup diff main.json patch.json --fail-above 5%",
                 "in CI: exit with 3 if it got slower"},
                {"layup diff main-*.json --vs patch-*.json --fail-above 5%",
                 "the same, on a noisy machine"},
            },
        .run = diff_command,
    },
    {
        .name = "compare",
        .usage = "[OPTION...] BEFORE AFTER",
        .summary = "Show two runs stacked, under one zoom and cursor",
        .details = "The runs have the same colours, and are aligned at their starts, or at the "
                   "iteration of --step. The pane has each state's change in the window. Tab goes "
                   "to the other run. Without a terminal, or with --size, it writes one frame.",
        .groups = PICTURE_OPTIONS,
        .needs_files = true,
        .examples =
            {
                {"layup compare before/ after/", "see what changed"},
                {"layup compare before/ after/ --step 20 --size 120x40",
                 "one iteration of each, for a job's log"},
            },
        .run = compare_command,
    },
    {
        .name = "sql",
        .usage = "[OPTION...] FILE... QUERY",
        .summary = "Ask in SQL about intervals, instants, arrows, counters and threads",
        .details =
            "The query is SQLite's SELECT, and cannot write anything. The main table is "
            "intervals(id, node, rank, thread, cpu, state, category, depth, begin_ns, end_ns, "
            "exclusive_ns, attributes), the last as JSON.",
        .groups = RESULT_OPTIONS | OPTIONS_SELECTION | OPTIONS_STEPS,
        .needs_files = true,
        .examples =
            {
                {"layup sql run/ 'SELECT state, count(*) AS n FROM intervals GROUP BY 1'",
                 "the calls of each state"},
                {"layup sql run/ 'SELECT * FROM intervals WHERE end_ns - begin_ns > 1e8'",
                 "the long intervals"},
            },
        .run = sql_command,
    },
    {
        .name = "export",
        .usage = "[OPTION...] FILE... -o OUT",
        .summary = "Write a window as Chrome JSON, CSV, a picture, stacks, tables or a report",
        .details =
            "OUT's ending chooses: .json .csv .svg .folded .stats; .txt or .md for a ticket.",
        .groups = PICTURE_OPTIONS | OPTIONS_OUTPUT,
        .needs_files = true,
        .examples =
            {
                {"layup export run/ --from 2s --to 2.1s -o slice.json",
                 "a slice that Perfetto can open"},
                {"layup export run/ --size 160x50 -o run.svg", "a picture for a report"},
                {"layup export run/ --sort waits:caused -o ticket.md",
                 "the findings, your notes and the timeline, for a ticket"},
            },
        .run = export_command,
    },
    {
        .name = "import",
        .usage = "[OPTION...] FILE...",
        .summary = "Read a trace ahead of time: into the cache, one portable file, or parts",
        .details = "With -o it writes a .layup file, which opens anywhere without its sources.\n"
                   "With --shard each task of a cluster job imports its share of the files, or of "
                   "an OTF2 archive's processes, into the folder of -o. That folder then opens as "
                   "one trace. Run again, it imports only the parts that are missing.",
        .groups = TRACE_OPTIONS | OPTIONS_OUTPUT | OPTIONS_SHARD,
        .needs_files = true,
        .examples =
            {
                {"layup import traces/", "at the end of a job, so that the viewer opens at once"},
                {"layup import traces/ -o run.layup", "one small file to keep or send"},
                {"srun layup import traces/ --shard auto -o parts/",
                 "on many nodes; then: layup parts/"},
            },
        .run = import_command,
    },
    {
        .name = "record",
        .usage = "[OPTION...] -- COMMAND...",
        .summary = "Run a program and record it: MPI calls, OpenMP, threads, slow I/O and samples",
        .details = "The program needs no change. The command keeps its input, output, signals "
                   "and exit status, and a run that is killed or still going opens too.\n"
                   "The recording goes into the folder of -o, which all nodes must see, and which "
                   "must hold no earlier one. By default that is layup-run, then layup-run-2, and "
                   "so on.",
        .groups = OPTIONS_GENERAL | OPTIONS_RECORD,
        .takes_command = true,
        .examples =
            {
                {"layup record -o run -- mpirun -n 4 ./app", "record; then: layup run"},
                {"layup record --view -- mpirun -n 4 ./app", "and watch it while it runs"},
                {"layup record --mpi openmpi -- srun python3 train.py",
                 "where neither the program nor the launcher shows its MPI"},
            },
        .run = record_command,
    },
    {
        .name = "cache",
        .usage = "[OPTION...] list|clear",
        .summary = "List the traces in the cache, or empty it",
        .details =
            "The cache is in $LAYUP_CACHE_DIR, or else $XDG_CACHE_HOME/layup. It stays under "
            "$LAYUP_CACHE_LIMIT, 10GB by default, by dropping what was used least recently.",
        .groups = OPTIONS_GENERAL | OPTIONS_FORMAT,
        .choice = cache_choice,
        .examples =
            {
                {"layup cache list", "what is there, and how large"},
                {"layup cache clear", "free the space; the traces themselves are not touched"},
            },
        .run = cache_command,
    },
    {
        .name = "manual",
        .usage = "[OPTION...]",
        .summary = "Write the manual page, for man",
        .groups = OPTIONS_GENERAL | OPTIONS_OUTPUT,
        .examples = {{"layup manual | man -l -", "read it where it is not installed"}},
        .run = manual_command,
    },
    {
        .name = "completion",
        .usage = "[OPTION...] bash|zsh|fish",
        .summary = "Write the script with which a shell completes layup's words",
        .groups = OPTIONS_GENERAL | OPTIONS_OUTPUT,
        .choice = completion_choice,
        .examples =
            {
                {"source <(layup completion bash)", "in ~/.bashrc"},
                {"source <(layup completion zsh)", "in ~/.zshrc, after compinit"},
                {"layup completion fish | source", "in ~/.config/fish/config.fish"},
            },
        .run = completion_command,
    },
};

const size_t command_count = COUNT_OF(commands);

const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}
