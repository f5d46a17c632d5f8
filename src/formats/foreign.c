#include "foreign.h"

#include "layup/base/array.h"
#include "layup/base/buffer.h"

static bool has_at(struct text head, size_t offset, struct text magic)
{
    head = text_after(head, offset);
    return head.size >= magic.size && memcmp(head.data, magic.data, magic.size) == 0;
}

bool is_sqlite(struct text head)
{
    return has_at(head, 0, TEXT("SQLite format 3\0"));
}

bool is_layup_store(struct text head)
{
    enum { APPLICATION_ID_AT = 68 };
    return is_sqlite(head) && has_at(head, APPLICATION_ID_AT, TEXT("LAYU"));
}

static bool is_rpd(struct text head)
{
    return is_sqlite(head) && text_find(head, "rocpd_op");
}

static bool is_paraver_names(struct text head)
{
    head = text_trim(head);
    return text_starts(head, "LEVEL CPU SIZE") || text_starts(head, "LEVEL NODE SIZE") ||
           ((text_starts(head, "DEFAULT_OPTIONS") || text_starts(head, "STATES")) &&
            text_find(head, "\nEVENT_TYPE"));
}

static bool is_xlsx(struct text head)
{
    return text_starts(head, "PK\3\4") &&
           (text_find(head, "xl/workbook") || text_find(head, "xl/worksheets/"));
}

static bool is_tar(struct text head)
{
    enum { MAGIC_AT = 257 };
    return has_at(head, MAGIC_AT, TEXT("ustar\0")) || has_at(head, MAGIC_AT, TEXT("ustar  \0"));
}

static bool is_bzip2(struct text head)
{
    return text_starts(head, "BZh") && has_at(head, 4, TEXT("1AY&SY"));
}

/* The first that fits counts. In the advice, % stands for the file. */
static const struct {
    const char *magic;
    bool (*fits)(struct text head);
    const char *what, *advice;
} foreign[] = {
    {"NVIDIA Tegra Profiler Report", NULL, "an Nsight Systems report",
     "open the file that this writes: nsys export --type sqlite %"},
    {"PERFILE2", NULL, "perf's binary recording",
     "open the text that this writes: perf script --ns --header -i % > perf.txt"},
    {"2ELIFREP", NULL, "perf's binary recording",
     "open the text that this writes: perf script --ns --header -i % > perf.txt"},
    {"\x17\x08\x44tracing", NULL, "trace-cmd's binary recording",
     "open the text that this writes: trace-cmd report -t -i % > trace.txt"},
    {NULL, is_paraver_names, "a .pcf or .row file without its Paraver trace",
     "open the .prv file of the same name"},
    {NULL, is_layup_store, "a file that layup imported, but packed or piped",
     "it must be a plain file: unpack or save it, and open that"},
    {NULL, is_rpd, "an .rpd database of AMD's older rocmProfileData",
     "open the file that its script writes: rpd2tracing.py % trace.json"},
    {NULL, is_sqlite, "an SQLite database, but from neither Nsight Systems nor rocprofv3",
     "if a table of it holds intervals, open what this writes: "
     "sqlite3 -header -csv % 'SELECT * FROM its_name' > table.csv"},
    {NULL, is_xlsx, "an Excel workbook",
     "save the sheet as CSV, or run: soffice --headless --convert-to csv %"},
    {"PK\3\4", NULL, "a zip archive", "open the traces that this unpacks: unzip %"},
    {NULL, is_tar, "a tar archive", "open the traces that this unpacks: tar -xf %"},
    {"\xfd"
     "7zXZ",
     NULL, "packed with xz", "run: xz -dc % | layup -"},
    {NULL, is_bzip2, "packed with bzip2", "run: bzip2 -dc % | layup -"},
};

static void add_advice(struct buffer *out, const char *advice, const char *path)
{
    struct text rest = text_of(advice);
    buffer_add_text(out, text_split(&rest, '%'));
    if (!strchr(advice, '%'))
        return;
    buffer_add_shell_path(out, strcmp(path, "-") == 0 ? "FILE" : path);
    buffer_add_text(out, rest);
}

bool foreign_explain(struct text head, const char *path, struct error *err)
{
    if (text_ends(text_of(path), ".mpit") || text_ends(text_of(path), ".mpits")) { /* no magic */
        error_set(err, ERROR_FAILED,
                  "this is part of Extrae's unmerged trace, which layup does not read; open the "
                  "file that this writes: mpi2prv -f TRACE.mpits -o trace.prv");
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        if (foreign[i].magic ? !text_starts(head, foreign[i].magic) : !foreign[i].fits(head))
            continue;
        struct buffer advice = {0};
        add_advice(&advice, foreign[i].advice, path);
        error_set(err, ERROR_FAILED, "this is %s, which layup does not read; %s", foreign[i].what,
                  buffer_string(&advice));
        buffer_free(&advice);
        return true;
    }
    return false;
}
