/* A Perfetto file is a list of packets. This is what one says without any knowledge of the others,
 * so any thread may decode it. */
#ifndef LAYUP_FORMATS_PERFETTO_PACKET_H
#define LAYUP_FORMATS_PERFETTO_PACKET_H
#include "formats/protobuf.h"

enum packet_field {
    PACKET_KERNEL_EVENTS = 1,
    PACKET_PROCESS_TREE = 2,
    PACKET_USER_ID = 3,
    PACKET_SNAPSHOT = 6,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_STATISTICS = 35,
    PACKET_OLD_CLEARED = 41,
    PACKET_FOLLOWS_LOSS = 42,
    PACKET_OLD_PROCESS = 43,
    PACKET_OLD_THREAD = 44,
    PACKET_SYSTEM = 45,
    PACKET_DEFLATED = 50,
    PACKET_CLOCK = 58,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
    PACKET_PROCESS_ID = 79,
    PACKET_IS_FIRST = 87,
    PACKET_MACHINE = 98,
    PACKET_ZSTD = 133,
};

enum event_field {
    EVENT_OLD_TIME_STEP = 1,
    EVENT_CATEGORY_ID = 3,
    EVENT_ARGUMENT = 4,
    EVENT_LEGACY = 6,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_OLD_TIME = 16,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_INTEGER = 30,
    EVENT_OLD_FLOW = 36,
    EVENT_OLD_FLOW_STOP = 42,
    EVENT_DOUBLE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_STOP = 48,
};

enum event_type { TYPE_NONE, TYPE_BEGIN, TYPE_END, TYPE_INSTANT, TYPE_COUNTER, TYPE_STATE };

enum packet_trait {
    CLEARS_STATE = 1 << 0, /* these two as in the file */
    NEEDS_STATE = 1 << 1,
    HAS_TIMESTAMP = 1 << 2,
    HAS_EVENT = 1 << 3,
    HAS_TRACK = 1 << 4,
    HAS_MORE = 1 << 5,       /* fields of use that the members below lack */
    HAS_MORE_EVENT = 1 << 6, /* likewise, in its event */
    HAS_CATEGORY_LIST = 1 << 7,
    IS_DAMAGED = 1 << 8,
};

struct packet {
    struct text bytes;
    uint64_t timestamp;
    uint32_t sequence, clock; /* 0 where not given */
    uint32_t traits;
    /* Of its track event. */
    uint32_t type;
    uint64_t track, name_id, category_id;
    struct text name;
};

/* Takes up to `limit` whole packets off `rest`, after which the padding must be readable. */
enum { PACKET_PADDING = 16 };
size_t packets_take(struct text *rest, struct packet *packets, size_t limit);
size_t packets_measure(struct text text); /* the bytes of the whole packets that it begins with */

/* The size of the packet that `rest` begins, with its head. 0 if too little is there to tell, and
 * NO_PACKET if it begins none. */
#define NO_PACKET UINT64_MAX
uint64_t packet_size(struct text rest);

bool packets_are_perfetto(struct text head);
#endif
