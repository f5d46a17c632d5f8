/* Reads an OTF2 archive, in a build that has libotf2. */
#ifndef LAYUP_FORMATS_OTF2_ARCHIVE_H
#define LAYUP_FORMATS_OTF2_ARCHIVE_H
#include "layup/formats/format.h"

/* The reading's path is the anchor: a plain file whose name ends in ".otf2". */
bool archive_read(const struct reading *reading, struct error *err);
#endif
