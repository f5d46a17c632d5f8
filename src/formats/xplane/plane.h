/* One plane of an XPlane file: a host or a device, with the names that its events refer to. Memory
 * follows those names, not the events. */
#ifndef LAYUP_FORMATS_XPLANE_PLANE_H
#define LAYUP_FORMATS_XPLANE_PLANE_H
#include "layup/formats/format.h"
#include "window.h"

enum xla_category {
    XLA_PLAIN,
    XLA_PYTHON,
    XLA_STEP,
    XLA_LAUNCH,
    XLA_KERNEL,
    XLA_COPY,
    XLA_FILL,
    XLA_COLLECTIVE, /* one in which all wait for all */
    XLA_TRANSFER,   /* any other, or a half of one */
    XLA_NO_WORK,
    XLA_CATEGORY_COUNT
};

enum stat_role {
    STAT_PLAIN,
    STAT_PRIVATE, /* the profiler's own */
    STAT_CORRELATION,
    STAT_KERNEL,
    STAT_COPY,
    STAT_FILL,
    STAT_ALLOCATION,
    STAT_HLO_CATEGORY,
    STAT_STEP,
    STAT_BYTES_ALLOCATED,
    STAT_ALLOCATOR,
    STAT_HANDOVER_TYPE,
    STAT_HANDS_OVER,
    STAT_TAKES_OVER,
};

struct stat_kind {
    struct text name;
    enum stat_role role;
};

struct event_kind {
    struct text name;
    struct text attributes;     /* that all its events have */
    enum xla_category category; /* as device work */
    /* The sink's ids plus 1, once some thread has needed them. */
    _Atomic uint32_t kinds[XLA_CATEGORY_COUNT];
};

struct line {
    int64_t id, start; /* nanoseconds */
    struct text name;
    uint32_t thread;
    bool has_events, is_stream;
};

enum { PIECE_SIZE = 1 << 20 };

/* Whole fields of one line, of about that size. */
struct piece {
    struct extent extent;
    uint32_t line;
};

struct plane {
    struct text name;
    char device[32]; /* "GPU 0"; empty for a host */
    bool is_tpu;
    uint32_t process;
    struct arena arena;
    struct map event_places, stat_places; /* by the file's ids */
    ARRAY(struct event_kind) event_kinds;
    ARRAY(struct stat_kind) stat_kinds;
    ARRAY(struct line) lines;
    ARRAY(struct piece) pieces;
    int64_t recording_start; /* nanoseconds since 1970, or 0 */
    uint64_t broken_at;      /* the first byte that is cut or damaged, or 0 */
};

/* Fills a zeroed plane with all but its events, and describes its threads. */
void plane_survey(struct plane *plane, struct window *window, struct extent extent,
                  struct sink *sink);
void plane_free(struct plane *plane);

/* What an event's stats say, beyond its attributes. */
struct stats {
    struct detail detail;
    unsigned roles; /* bit 1 << role for each that occurs */
    enum xla_category category;
    uint64_t handover_type, handover, bytes_allocated;
    struct text allocator; /* a name, or empty with a number */
    uint64_t allocator_number;
};

void stats_add(struct stats *stats, const struct plane *plane, struct text stat,
               struct buffer *attributes);

/* Passes the events of the plane's pieces to the reading's sinks, side by side. */
bool plane_read_events(struct plane *plane, const struct reading *reading, struct error *err);
#endif
