/* A packet may hold further packets, in a zlib or a zstd stream. */
#include "reader.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP = 1 << 18, UNPACKED_LIMIT = 64 << 20 };

static bool unpack_zlib(struct text packed, struct buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.size};
    int status = inflateInit(&stream);
    while (status == Z_OK && out->size < UNPACKED_LIMIT) {
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        out_of_memory();
    return status == Z_STREAM_END;
}

static bool unpack_zstd(struct text packed, struct buffer *out)
{
    ZSTD_DStream *stream = require_memory(ZSTD_createDStream());
    ZSTD_inBuffer in = {packed.data, packed.size, 0};
    size_t status = 0;
    for (bool has_more = true; has_more && !ZSTD_isError(status) && out->size < UNPACKED_LIMIT;) {
        ZSTD_outBuffer made = {buffer_reserve(out, STEP), STEP, 0};
        status = ZSTD_decompressStream(stream, &made, &in);
        out->size += made.pos;
        has_more = in.pos < in.size || (status && made.pos == STEP);
    }
    ZSTD_freeDStream(stream);
    return status == 0 && in.pos == in.size;
}

void read_compressed(struct reader *reader, enum packet_field packing, struct text packed)
{
    if (reader->is_unpacking) {
        reader_warn(reader, "skipped packets that were compressed twice");
        return;
    }
    struct buffer *unpacked = &reader->unpacked;
    buffer_clear(unpacked);
    bool is_whole =
        packing == PACKET_ZSTD ? unpack_zstd(packed, unpacked) : unpack_zlib(packed, unpacked);
    memset(buffer_reserve(unpacked, PACKET_PADDING), 0, PACKET_PADDING);
    struct text rest = buffer_text(unpacked);
    reader->is_unpacking = true;
    for (struct packet packet; !reader->has_stopped && packets_take(&rest, &packet, 1);)
        if (!take_plain_packets(reader, &packet, 1))
            reader_take(reader, &packet);
    reader->is_unpacking = false;
    if (!is_whole || rest.size)
        reader_warn(reader, "some compressed packets are cut short or damaged, and were skipped");
}
