/* Turns scanned events into calls on a sink. */
#ifndef LAYUP_FORMATS_CHROME_MEANING_H
#define LAYUP_FORMATS_CHROME_MEANING_H
#include "async.h"
#include "event.h"
#include "layup/base/buffer.h"
#include "pair_cache.h"
#include "track_table.h"

/* Asking again for a track takes a lock, but for a kind only a search. */
enum { REMEMBERED_TRACKS = 1 << 18, REMEMBERED_KINDS = 1 << 11 };

/* One for each thread. Set the first four members and the limits, and zero the rest. */
struct interpreter {
    struct sink *sink;
    struct track_table *track_table;
    const struct json *json; /* the block that the events lie in */
    uint64_t offset;         /* of that block in the file */
    bool is_export;          /* layup's own, which has all its arrows and counters already */

    struct pair_cache tracks, kinds;
    struct buffer first_text, second_text;
};

/* Metadata and async intervals, whose meaning depends on what came before: one block at a time. */
void interpret_in_order(struct interpreter *interpreter, struct async_table *asyncs,
                        const struct event *events, size_t count);
/* All other events: side by side. */
void interpret_freely(struct interpreter *interpreter, const struct event *events, size_t count);

/* A string's meaning, in `scratch` if it has escapes. */
struct text interpret_string(struct interpreter *interpreter, struct span string,
                             struct buffer *scratch);

void interpreter_free(struct interpreter *interpreter);
#endif
