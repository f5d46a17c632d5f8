#include "blocks.h"

#include "layup/base/buffer.h"
#include "layup/base/workers.h"

#include <pthread.h>

enum { BLOCK_SIZE = 256 << 10 };

struct pipeline {
    const struct reading *reading;
    const struct block_parser *parser;
    void *shared;
    atomic_bool stopped;

    pthread_mutex_t read_lock;
    struct buffer after_cut; /* read, but not yet in a block */
    uint64_t blocks_read;
    bool drained;

    pthread_mutex_t turn_lock;
    pthread_cond_t turn_passed;
    uint64_t turn; /* the block that may settle; its thread owns the members below */
    struct buffer unsettled;
    size_t rescan_size; /* `unsettled` is not worth scanning until it is this long */
};

/* One thread's part. */
struct hand {
    struct sink *sink;
    void *worker;
    struct buffer bytes;
    struct block block;
    uint64_t number;
    bool ends_input;
};

/* Makes the hand's bytes its block's text. */
static void seal_block(struct hand *hand)
{
    char *padding = buffer_reserve(&hand->bytes, BLOCK_PADDING);
    memset(padding, 0, BLOCK_PADDING);
    hand->block.text = (struct text){hand->bytes.data, hand->bytes.size};
}

static void read_block(struct pipeline *pipeline, struct hand *hand)
{
    struct input *input = pipeline->reading->input;
    hand->block.offset = input_offset(input) - pipeline->after_cut.size;
    buffer_clear(&hand->bytes);
    buffer_add_text(&hand->bytes, buffer_text(&pipeline->after_cut));
    buffer_clear(&pipeline->after_cut);

    char *scratch = buffer_reserve(&hand->bytes, BLOCK_SIZE + BLOCK_PADDING);
    size_t got = input_read(input, scratch, BLOCK_SIZE);
    hand->bytes.size += got;
    hand->ends_input = pipeline->drained = got < BLOCK_SIZE;
    hand->block.is_last = hand->ends_input && !pipeline->reading->place;
    seal_block(hand);

    size_t cut = pipeline->drained ? 0 : pipeline->parser->cut(pipeline->shared, hand->block.text);
    if (cut) {
        buffer_add_text(&pipeline->after_cut, text_after(hand->block.text, cut));
        hand->bytes.size = cut;
    }
    seal_block(hand);
}

/* Whoever takes a block must pass its turn on, even after a stop. */
static bool take_block(struct pipeline *pipeline, struct hand *hand)
{
    pthread_mutex_lock(&pipeline->read_lock);
    bool taken = !pipeline->drained && !pipeline->stopped && !sink_stopped(hand->sink);
    if (taken)
        read_block(pipeline, hand);
    if (taken)
        hand->number = pipeline->blocks_read++;
    pthread_mutex_unlock(&pipeline->read_lock);
    return taken;
}

static void await_turn(struct pipeline *pipeline, uint64_t number)
{
    pthread_mutex_lock(&pipeline->turn_lock);
    while (pipeline->turn != number)
        pthread_cond_wait(&pipeline->turn_passed, &pipeline->turn_lock);
    pthread_mutex_unlock(&pipeline->turn_lock);
}

static void pass_turn(struct pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->turn_lock);
    pipeline->turn++;
    pthread_mutex_unlock(&pipeline->turn_lock);
    pthread_cond_broadcast(&pipeline->turn_passed);
}

/* Puts what earlier blocks left before this one, and scans again. False if that is put off: a long
 * record is tried only when it has doubled, which keeps the work linear. */
static bool rescan_with_unsettled(struct pipeline *pipeline, struct hand *hand)
{
    hand->block.offset -= pipeline->unsettled.size;
    buffer_add_text(&pipeline->unsettled, hand->block.text);
    if (pipeline->unsettled.size < pipeline->rescan_size && !hand->ends_input)
        return false;

    struct buffer joined = pipeline->unsettled;
    pipeline->unsettled = hand->bytes;
    buffer_clear(&pipeline->unsettled);
    hand->bytes = joined;
    seal_block(hand);
    pipeline->parser->scan(hand->worker, &hand->block);
    return true;
}

/* Returns whether there is something to emit. */
static bool settle_block(struct pipeline *pipeline, struct hand *hand)
{
    if (pipeline->stopped || (pipeline->unsettled.size && !rescan_with_unsettled(pipeline, hand)))
        return false;

    size_t settled = pipeline->parser->settle(hand->worker, &hand->block);
    struct text left = text_after(hand->block.text, settled);
    if (left.size > RECORD_LIMIT) {
        sink_warn(hand->sink, AT_BYTE, hand->block.offset + settled,
                  "a record is longer than %d MB; the rest of the file was not read",
                  RECORD_LIMIT >> 20);
        pipeline->stopped = true;
        return true;
    }
    buffer_add_text(&pipeline->unsettled, left);
    pipeline->rescan_size = MIN(2 * left.size, RECORD_LIMIT + 1);
    return true;
}

static bool work(void *context, unsigned worker, size_t item, struct error *err)
{
    (void)err;
    (void)worker;
    struct pipeline *pipeline = context;
    const struct block_parser *parser = pipeline->parser;
    struct hand hand = {.sink = pipeline->reading->sinks[item]};
    hand.worker = parser->new_worker(pipeline->shared, hand.sink);

    while (take_block(pipeline, &hand)) {
        parser->scan(hand.worker, &hand.block);
        await_turn(pipeline, hand.number);
        sink_set_block(hand.sink, hand.number);
        bool settled = settle_block(pipeline, &hand);
        pass_turn(pipeline);
        if (settled)
            parser->emit(hand.worker, &hand.block);
        if (hand.bytes.capacity > 8 * BLOCK_SIZE)
            buffer_free(&hand.bytes); /* it grew for a long record */
    }
    buffer_free(&hand.bytes);
    parser->free_worker(hand.worker);
    return true;
}

bool blocks_parse(const struct reading *reading, const struct block_parser *parser, void *shared,
                  struct error *err)
{
    uint64_t first_block = reading->place ? reading->place->block : 0;
    struct pipeline pipeline = {
        .reading = reading,
        .parser = parser,
        .shared = shared,
        .blocks_read = first_block,
        .turn = first_block,
        .read_lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
    };
    bool is_one_block = input_peek(reading->input, BLOCK_SIZE).size < BLOCK_SIZE;
    unsigned hands = is_one_block ? 1 : reading->sink_count;
    bool ok = workers_run(hands, hands, work, &pipeline, err);
    if (reading->place) {
        *reading->place = (struct read_place){
            input_offset(reading->input) - pipeline.unsettled.size, pipeline.blocks_read};
        ok = ok && (!pipeline.stopped || fail(err, "a record is too long"));
    }

    buffer_free(&pipeline.after_cut);
    buffer_free(&pipeline.unsettled);
    pthread_mutex_destroy(&pipeline.read_lock);
    pthread_mutex_destroy(&pipeline.turn_lock);
    pthread_cond_destroy(&pipeline.turn_passed);
    return ok;
}
