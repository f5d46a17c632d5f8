/* csv-to-otf2 FOLDER: writes the intervals of `gen-trace csv`, from standard input, as the archive
 * FOLDER/traces.otf2. All of them are held in memory, at 24 bytes each. */
#include "layup/base/map.h"
#include "layup/base/number.h"

#ifdef LAYUP_HAVE_OTF2
#include <otf2/otf2.h>
#include <stdio.h>

enum column { NODE, RANK, THREAD, CPU, STATE, START, END, COLUMN_COUNT };

struct span {
    int64_t begin, end;
    uint32_t name, row;
};

struct lane {
    uint32_t rank, node, thread;
    ARRAY(struct span) spans;
};

static struct names strings; /* a region or a node has the id of its name */
static struct map lane_ids;
static ARRAY(struct lane) lanes;
static int64_t last_end;

static void need(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "csv-to-otf2: %s\n", otherwise);
        exit(1);
    }
}

static void check(OTF2_ErrorCode code)
{
    need(code == OTF2_SUCCESS, "cannot write the archive");
}

static uint32_t string_id(struct text text)
{
    uint32_t id = names_add(&strings, text);
    return id;
}

static void read_row(struct text line)
{
    struct text cells[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        cells[i] = text_split(&line, ',');
    int64_t rank = 0, thread = 0;
    struct span span = {.name = string_id(cells[STATE])};
    need(parse_integer(cells[RANK], &rank) && parse_integer(cells[THREAD], &thread) &&
             parse_scaled(cells[START], 9, &span.begin) && parse_scaled(cells[END], 9, &span.end),
         "the input is not from gen-trace csv");

    uint64_t key = (uint64_t)rank << 32 | (uint32_t)thread;
    uint32_t index = map_get(&lane_ids, key);
    if (index == NO_ID) {
        index = (uint32_t)lanes.count;
        struct lane lane = {(uint32_t)rank, string_id(cells[NODE]), (uint32_t)thread, {0}};
        ARRAY_PUSH(&lanes, lane);
        map_put(&lane_ids, key, index);
    }
    span.row = (uint32_t)lanes.items[index].spans.count;
    ARRAY_PUSH(&lanes.items[index].spans, span);
    last_end = MAX(last_end, span.end);
}

static int compare_lanes(const void *a, const void *b)
{
    const struct lane *x = a, *y = b;
    return x->rank != y->rank ? COMPARE(x->rank, y->rank) : COMPARE(x->thread, y->thread);
}

/* Parents first. The input has them after their children. */
static int compare_spans(const void *a, const void *b)
{
    const struct span *x = a, *y = b;
    if (x->begin != y->begin)
        return COMPARE(x->begin, y->begin);
    return x->end != y->end ? COMPARE(y->end, x->end) : COMPARE(y->row, x->row);
}

static void write_events(OTF2_EvtWriter *writer, struct lane *lane)
{
    ARRAY(struct span) open = {0};
    ARRAY_SORT(&lane->spans, compare_spans);
    for (size_t i = 0; i <= lane->spans.count; i++) {
        struct span next =
            i < lane->spans.count ? lane->spans.items[i] : (struct span){.begin = INT64_MAX};
        while (open.count && open.items[open.count - 1].end <= next.begin) {
            struct span done = open.items[--open.count];
            check(OTF2_EvtWriter_Leave(writer, NULL, (uint64_t)done.end, done.name));
        }
        if (i < lane->spans.count) {
            check(OTF2_EvtWriter_Enter(writer, NULL, (uint64_t)next.begin, next.name));
            ARRAY_PUSH(&open, next);
        }
    }
    free(open.items);
}

static void write_definitions(OTF2_GlobalDefWriter *writer)
{
    uint32_t name_count = (uint32_t)strings.texts.count;
    uint32_t empty = string_id(TEXT("")), node_class = string_id(TEXT("node"));
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, NS_PER_SECOND, 0, (uint64_t)last_end,
                                                    OTF2_UNDEFINED_TIMESTAMP));
    for (uint32_t i = 0; i < strings.texts.count; i++)
        check(OTF2_GlobalDefWriter_WriteString(writer, i, strings.texts.items[i].data));
    for (uint32_t i = 0; i < name_count; i++) {
        check(OTF2_GlobalDefWriter_WriteRegion(writer, i, i, i, empty, OTF2_REGION_ROLE_FUNCTION,
                                               OTF2_PARADIGM_USER, 0, empty, 0, 0));
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, i, i, node_class,
                                                       OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    }
    for (size_t i = 0; i < lanes.count; i++) {
        const struct lane *lane = &lanes.items[i];
        if (i == 0 || lane->rank != lane[-1].rank)
            check(OTF2_GlobalDefWriter_WriteLocationGroup(
                writer, lane->rank, empty, OTF2_LOCATION_GROUP_TYPE_PROCESS, lane->node,
                OTF2_UNDEFINED_LOCATION_GROUP));
        check(OTF2_GlobalDefWriter_WriteLocation(writer, i, empty, OTF2_LOCATION_TYPE_CPU_THREAD,
                                                 2 * lane->spans.count, lane->rank));
    }
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

int main(int argc, char **argv)
{
    need(argc == 2, "usage: gen-trace csv ... | csv-to-otf2 NEW_FOLDER");
    char line[1024];
    need(fgets(line, sizeof line, stdin), "the input is empty");
    while (fgets(line, sizeof line, stdin))
        read_row(text_trim(text_of(line)));
    ARRAY_SORT(&lanes, compare_lanes);

    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    OTF2_Archive *archive = OTF2_Archive_Open(
        argv[1], "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    check(OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    check(OTF2_Archive_OpenEvtFiles(archive));
    check(OTF2_Archive_OpenDefFiles(archive));
    for (size_t i = 0; i < lanes.count; i++) {
        OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, i);
        write_events(writer, &lanes.items[i]);
        check(OTF2_Archive_CloseEvtWriter(archive, writer));
        check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i)));
    }
    check(OTF2_Archive_CloseEvtFiles(archive));
    check(OTF2_Archive_CloseDefFiles(archive));
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    check(OTF2_Archive_Close(archive));
    return 0;
}
#endif
