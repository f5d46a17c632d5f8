/* How much of an archive's file is whole. libotf2 does not notice a file that is cut short: it
 * takes whatever its buffer held before for more records, and may never end. It also trusts
 * the counts within a record, and reads past its buffer where one is wrong. */
#ifndef LAYUP_FORMATS_OTF2_EXTENT_H
#define LAYUP_FORMATS_OTF2_EXTENT_H
#include "layup/base/error.h"
#include "layup/base/text.h"

#include <stdbool.h>
#include <stdint.h>

enum file_content { OF_GLOBAL_DEFINITIONS, OF_LOCAL_DEFINITIONS, OF_EVENTS };

struct extent {
    bool is_found;
    bool is_cut; /* or damaged from some place on */
    uint64_t size;
    uint64_t record_limit; /* read no more than this many; for a cut file, good only for events */
};

/* Reads the whole file. Fails if it exists but cannot be read. */
bool extent_measure(const char *path, uint64_t chunk_size, enum file_content content,
                    struct extent *extent, struct error *err);

bool extent_is_whole_anchor(struct text anchor);
#endif
