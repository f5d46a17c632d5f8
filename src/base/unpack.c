#include "unpack.h"

#include "layup/base/array.h"

#include <zstd.h>
#include <zstd_errors.h>
#ifdef LAYUP_HAVE_ISAL
#include <isa-l/igzip_lib.h>
typedef struct inflate_state gzip_state;
#else
#define ZLIB_CONST
#include <zlib.h>
typedef z_stream gzip_state;
#endif

enum { GZIP_STEP_LIMIT = 1 << 30 }; /* both libraries count in 32 bits */

struct unpacker {
    enum packing packing;
    bool is_complete, has_begun;
    gzip_state gzip;
    ZSTD_DStream *zstd;
};

#ifdef LAYUP_HAVE_ISAL
static void gzip_start(gzip_state *state)
{
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
}

static void gzip_stop(gzip_state *state)
{
    (void)state;
}

static enum unpacking gzip_step(gzip_state *state, bool *has_ended)
{
    bool ok = isal_inflate(state) >= 0;
    *has_ended = state->block_state == ISAL_BLOCK_FINISH;
    return ok ? UNPACKED : UNPACKING_DAMAGED;
}
#else
static void gzip_start(gzip_state *state)
{
    enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };
    if ((state->state ? inflateReset(state) : inflateInit2(state, GZIP_WINDOW_BITS)) != Z_OK)
        out_of_memory();
}

static void gzip_stop(gzip_state *state)
{
    inflateEnd(state);
}

static enum unpacking gzip_step(gzip_state *state, bool *has_ended)
{
    int status = inflate(state, Z_NO_FLUSH);
    *has_ended = status == Z_STREAM_END;
    if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
        return UNPACKED;
    if (status == Z_MEM_ERROR)
        out_of_memory();
    return UNPACKING_DAMAGED;
}
#endif

static enum unpacking run_gzip(struct unpacker *unpacker, struct text *packed, char *into,
                               size_t *size)
{
    gzip_state *state = &unpacker->gzip;
    size_t space_left = MIN(*size, GZIP_STEP_LIMIT);
    *size = 0;
    if (unpacker->is_complete) {
        if (!packed->size || packed->data[0] == '\0') { /* tapes and tar pad with zeros */
            while (packed->size && packed->data[0] == '\0')
                *packed = text_after(*packed, 1);
            return UNPACKED;
        }
        gzip_start(state);
    }
    unpacker->has_begun = true;
    state->next_in = (unsigned char *)packed->data;
    state->avail_in = (uint32_t)packed->size;
    state->next_out = (unsigned char *)into;
    state->avail_out = (uint32_t)space_left;
    enum unpacking outcome = gzip_step(state, &unpacker->is_complete);
    *packed = text_after(*packed, packed->size - state->avail_in);
    *size = space_left - state->avail_out;
    return outcome;
}

static enum unpacking run_zstd(struct unpacker *unpacker, struct text *packed, char *into,
                               size_t *size)
{
    ZSTD_inBuffer in = {packed->data, packed->size, 0};
    ZSTD_outBuffer out = {into, *size, 0};
    size_t status = ZSTD_decompressStream(unpacker->zstd, &out, &in);
    if (in.pos || out.pos)
        unpacker->is_complete = status == 0;
    *packed = text_after(*packed, in.pos);
    *size = out.pos;
    switch (ZSTD_getErrorCode(status)) {
    case ZSTD_error_no_error:
        return UNPACKED;
    case ZSTD_error_memory_allocation:
        out_of_memory();
    case ZSTD_error_frameParameter_windowTooLarge:
        return UNPACKING_TOO_WIDE;
    default:
        return UNPACKING_DAMAGED;
    }
}

enum packing packing_of(struct text head)
{
    if (text_starts(head, "\x1f\x8b"))
        return PACKING_GZIP;
    /* A file may begin with a skippable frame, as pzstd's do. It has 16 magic numbers. */
    bool is_zstd =
        text_starts(head, "\x28\xb5\x2f\xfd") ||
        (text_starts(text_after(head, 1), "\x2a\x4d\x18") && (head.data[0] & 0xf0) == 0x50);
    return is_zstd ? PACKING_ZSTD : PACKING_NONE;
}

struct unpacker *unpacker_new(enum packing packing)
{
    struct unpacker *unpacker = xcalloc(1, sizeof *unpacker);
    unpacker->packing = packing;
    if (packing == PACKING_ZSTD)
        unpacker->zstd = require_memory(ZSTD_createDStream());
    else
        gzip_start(&unpacker->gzip);
    return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
    if (unpacker && unpacker->packing == PACKING_ZSTD)
        ZSTD_freeDStream(unpacker->zstd);
    else if (unpacker)
        gzip_stop(&unpacker->gzip);
    free(unpacker);
}

enum unpacking unpacker_run(struct unpacker *unpacker, struct text *packed, char *into,
                            size_t *size)
{
    return unpacker->packing == PACKING_ZSTD ? run_zstd(unpacker, packed, into, size)
                                             : run_gzip(unpacker, packed, into, size);
}

/* ISA-L forgets a gzip header's checksum between two calls, so such a header must come whole. */
size_t unpacker_wants(const struct unpacker *unpacker, struct text packed)
{
    enum { FLAGS_AT = 3, HAS_HEADER_CRC = 2, LONGEST_HEADER = 1 << 17 };
    bool is_at_header = (unpacker->is_complete || !unpacker->has_begun) &&
                        packing_of(packed) == PACKING_GZIP && packed.size > FLAGS_AT;
    return is_at_header && packed.data[FLAGS_AT] & HAS_HEADER_CRC ? LONGEST_HEADER : 1;
}

bool unpacker_is_complete(const struct unpacker *unpacker)
{
    return unpacker->is_complete;
}
