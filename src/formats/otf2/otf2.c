/* OTF2, from Score-P, EZTrace and others: an anchor NAME.otf2, NAME.def, and a folder NAME. */
#include "archive.h"

static enum likeness recognise(struct text head, const struct read_options *options)
{
    (void)options;
    return text_starts(head, "\3") && text_starts(text_after(head, 2), "OTF2") ? LIKE_SURELY
                                                                               : LIKE_NOT;
}

static bool read_otf2(const struct reading *reading, struct error *err)
{
    if (!input_can_seek(reading->input) || !text_ends(text_of(reading->path), ".otf2"))
        return fail(err,
                    "this is only the anchor of an OTF2 archive, which cannot be piped, packed "
                    "or renamed; open a plain NAME.otf2 that lies beside its NAME.def and its "
                    "folder NAME");
#ifdef LAYUP_HAVE_OTF2
    return archive_read(reading, err);
#else
    return fail(err,
                "this is an OTF2 archive, and layup was built without libotf2; install version "
                "3 or later (Debian: libopen-trace-format2-dev) and build layup again");
#endif
}

const struct format otf2_format = {
    .name = "otf2",
    .title = "OTF2",
    .recognise = recognise,
    .read = read_otf2,
    .ending = ".otf2",
    .folder_priority = PRIORITY_WHOLE_TRACE,
    .companions = (const char *const[]){".def", ".evt", ".snap", ".thumb", ".marker", NULL},
};
