/* Streaming gzip and zstd decoders behind one call. Members and frames may follow one another. */
#ifndef LAYUP_BASE_UNPACK_H
#define LAYUP_BASE_UNPACK_H
#include "layup/base/text.h"

enum packing { PACKING_NONE, PACKING_GZIP, PACKING_ZSTD };

/* Too wide is a zstd window of over 128 MB, which a file's header alone must not claim. */
enum unpacking { UNPACKED, UNPACKING_DAMAGED, UNPACKING_TOO_WIDE };

struct unpacker;

enum packing packing_of(struct text head);
struct unpacker *unpacker_new(enum packing packing);
void unpacker_free(struct unpacker *unpacker); /* accepts NULL */

/* Takes bytes off `packed` and writes up to `*size`, which becomes the number written. What was
 * written is good whatever the outcome. */
enum unpacking unpacker_run(struct unpacker *unpacker, struct text *packed, char *into,
                            size_t *size);

/* How many bytes the next run should get, if there are so many. It needs to see the first four. */
size_t unpacker_wants(const struct unpacker *unpacker, struct text packed);

/* Whether the data could end here. */
bool unpacker_is_complete(const struct unpacker *unpacker);
#endif
