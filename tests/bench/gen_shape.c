/* gen-shape SHAPE EVENTS [...]: writes Chrome JSON, or for `csv` a table, in one of the shapes that
 * make viewers slow, to standard output or, for `files`, into the folder. The output depends only
 * on the arguments. */
#include "layup/base/array.h"
#include "layup/base/number.h"

#include <inttypes.h>
#include <stdio.h>

enum { THREADS = 64, STATES = 40, STEP_NS = 20000 };

struct writer {
    FILE *out;
    const char *separator;
    uint64_t written;
};

/* Begins an event, and leaves its object open. */
static void start(struct writer *writer, char phase, uint64_t thread, uint64_t state, uint64_t ns)
{
    fprintf(writer->out,
            "%s{\"name\":\"state_%" PRIu64 "\",\"cat\":\"app\",\"ph\":\"%c\",\"pid\":%" PRIu64
            ",\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03" PRIu64,
            writer->written++ ? writer->separator : "[", state, phase, thread / 4, thread,
            ns / 1000, ns % 1000);
}

static void interval(struct writer *writer, uint64_t thread, uint64_t state, uint64_t begin,
                     uint64_t length)
{
    start(writer, 'X', thread, state, begin);
    fprintf(writer->out, ",\"dur\":%" PRIu64 ".%03" PRIu64 "}", length / 1000, length % 1000);
}

/* Interval number `index` of threads that take turns. */
static void nth(struct writer *writer, uint64_t index, uint64_t threads, uint64_t states)
{
    interval(writer, index % threads, hash_number(index, 1) % states, index / threads * STEP_NS,
             1 + hash_number(index, 2) % STEP_NS);
}

static void in_turn(struct writer *writer, uint64_t events, uint64_t threads, uint64_t states)
{
    for (uint64_t i = 0; i < events; i++)
        nth(writer, i, threads, states);
}

static void usual(struct writer *writer, uint64_t events)
{
    in_turn(writer, events, THREADS, STATES);
}

static void rows(struct writer *writer, uint64_t events)
{
    in_turn(writer, events, events / 100, STATES);
}

static void names(struct writer *writer, uint64_t events)
{
    in_turn(writer, events, THREADS, events / 10);
}

static void deep(struct writer *writer, uint64_t events)
{
    const uint64_t depth = 10000;
    for (uint64_t i = 0; i < events; i++) {
        uint64_t stack = i / depth, level = depth - 1 - i % depth; /* written as they end */
        interval(writer, stack % THREADS, level % STATES,
                 (stack / THREADS * 2 * depth + level) * STEP_NS,
                 (2 * (depth - level) - 1) * STEP_NS);
    }
}

static void spanning(struct writer *writer, uint64_t events)
{
    in_turn(writer, events - 1, 1, STATES);
    interval(writer, 0, STATES, 0, events * STEP_NS);
}

static void shuffled(struct writer *writer, uint64_t events)
{
    const uint64_t prime_stride = 2654435761;
    for (uint64_t i = 0; i < events; i++)
        nth(writer, i * prime_stride % events, THREADS, STATES);
}

static void one_line(struct writer *writer, uint64_t events)
{
    writer->separator = ",";
    usual(writer, events);
}

static void arrows(struct writer *writer, uint64_t events)
{
    for (uint64_t i = 0; i < events / 3; i++) {
        nth(writer, i, THREADS, STATES);
        for (uint64_t end = 0; end < 2; end++) {
            start(writer, end ? 'f' : 's', (i + end) % THREADS, 0, (i / THREADS + end) * STEP_NS);
            fprintf(writer->out, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", i);
        }
    }
}

static void samples(struct writer *writer, uint64_t events)
{
    for (uint64_t i = 0; i < events / 2; i++) {
        nth(writer, i, THREADS, STATES);
        start(writer, 'C', i % THREADS, 0, i / THREADS * STEP_NS);
        fprintf(writer->out, ",\"args\":{\"bytes\":%" PRIu64 "}}", hash_number(i, 3) % 100000);
    }
}

static void write_table(uint64_t events, uint64_t threads, uint64_t states)
{
    puts("rank,thread,state,start_ns,end_ns");
    for (uint64_t i = 0; i < events; i++) {
        uint64_t thread = i % threads, begin = i / threads * STEP_NS;
        printf("%" PRIu64 ",%" PRIu64 ",state_%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", thread / 4,
               thread % 4, hash_number(i, 1) % states, begin,
               begin + 1 + hash_number(i, 2) % STEP_NS);
    }
}

static bool write_files(uint64_t events, const char *folder)
{
    enum { FILES = 4096 };
    for (unsigned file = 0; file < FILES; file++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/rank%u.json", folder, file);
        struct writer writer = {fopen(path, "w"), ",\n", 0};
        if (!writer.out)
            return false;
        in_turn(&writer, events / FILES, 4, STATES);
        if (fputs("]\n", writer.out) < 0 || fclose(writer.out) != 0)
            return false;
    }
    return true;
}

static const struct {
    const char *name;
    void (*write)(struct writer *writer, uint64_t events);
} shapes[] = {
    {"usual", usual},       {"rows", rows},         {"names", names},
    {"deep", deep},         {"spanning", spanning}, {"shuffled", shuffled},
    {"one-line", one_line}, {"arrows", arrows},     {"samples", samples},
};

int main(int argc, char **argv)
{
    enum { LEAST_EVENTS = 10000 };
    int64_t events = 0;
    bool has_count =
        argc >= 3 && parse_integer(text_of(argv[2]), &events) && events >= LEAST_EVENTS;
    if (has_count && argc == 4 && strcmp(argv[1], "files") == 0)
        return !write_files((uint64_t)events, argv[3]);
    int64_t threads, states;
    if (has_count && argc == 5 && strcmp(argv[1], "csv") == 0 &&
        parse_integer(text_of(argv[3]), &threads) && parse_integer(text_of(argv[4]), &states) &&
        threads > 0 && states > 0) {
        write_table((uint64_t)events, (uint64_t)threads, (uint64_t)states);
        return fflush(stdout) != 0;
    }
    for (size_t i = 0; has_count && i < COUNT_OF(shapes); i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].write(&(struct writer){stdout, ",\n", 0}, (uint64_t)events);
            return puts("]") < 0 || fflush(stdout) != 0;
        }
    }
    fputs(
        "usage: gen-shape usual|rows|names|deep|spanning|shuffled|one-line|arrows|samples EVENTS\n"
        "       gen-shape files EVENTS FOLDER\n"
        "       gen-shape csv EVENTS THREADS STATES\n",
        stderr);
    return 2;
}
