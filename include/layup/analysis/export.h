/* Writes a selection to a file, whole or not at all. Memory stays bounded, and the cost follows the
 * window, not the trace.
 *
 * Chrome JSON and CSV read back with the same exclusive times. For that, an interval is cut in
 * pieces around the time of a hidden one inside it, and one that is covered for all of its part of
 * the window may be written with no length. */
#ifndef LAYUP_ANALYSIS_EXPORT_H
#define LAYUP_ANALYSIS_EXPORT_H
#include "layup/analysis/selection.h"

enum export_format {
    EXPORT_JSON,
    EXPORT_CSV,
    EXPORT_SVG, /* a picture: see frame_save_svg() */
    EXPORT_FOLDED,
    EXPORT_STATS,
    EXPORT_FORMAT_COUNT
};

const char *export_ending(enum export_format format); /* ".json" */

/* By the path's ending, in any case. Fails with ERROR_USAGE, and lists the endings. */
bool export_format_of(const char *path, enum export_format *format, struct error *err);

/* Any format but EXPORT_SVG. Replaces what is at `path`. */
bool export_save(const struct analysis_request *request, enum export_format format,
                 const char *path, struct error *err);
#endif
