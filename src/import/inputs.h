/* The files that a request names. */
#ifndef LAYUP_IMPORT_INPUTS_H
#define LAYUP_IMPORT_INPUTS_H
#include "layup/base/buffer.h"
#include "layup/import/import.h"
#include "role.h"

struct input_file {
    const char *given; /* as the user would know it; "-" for standard input */
    const char *path;  /* absolute; for a pipe, a name */
    uint64_t size, device;
    uint64_t identity; /* changes when the file does, or another takes its place */
    uint64_t version;  /* a hash of its size and date alone, which is the same on every machine */
    bool is_stream;    /* it can be read only once */
    bool is_found;     /* in a folder, not named; so it need not be a trace */
    bool is_archive;   /* its events are in other files, which a reader may share out */
    bool is_recent;    /* it could change again and keep its identity */

    /* From the survey. */
    struct verdict verdict;
    bool is_presumed; /* to be a trace, by its name */
};

/* Zeroed, it is empty. */
struct inputs {
    ARRAY(struct input_file) files; /* in natural order, each name once */
    uint64_t name_hash;             /* of the files and folders that were named, and the options */
    struct buffer warnings;         /* about the files that are left out; each ends in a NUL */
    struct names side_files; /* paths that are read with one of the files, and are not among them */
    bool has_stream;
    bool is_lone;        /* the request came to one file */
    bool is_divided;     /* these are some of the files of a divided import */
    uint64_t byte_limit; /* if not 0, only so much of each file is read */
    struct arena arena;
};

/* It looks at no file's content: see survey.h. */
bool inputs_list(const struct import_request *request, struct inputs *inputs, struct error *err);
void inputs_warn(struct inputs *inputs, const char *format, ...) PRINTF_LIKE(2, 3);

uint64_t options_hash(const struct read_options *options);
uint64_t inputs_state_hash(const struct inputs *inputs); /* of the paths and identities */

/* The paths of what a folder holds, in natural order, but for hidden names and cache files. The
 * caller frees the list. A failure is ERROR_SYSTEM unless the folder is absent. */
typedef ARRAY(const char *) name_list;
bool list_folder(const char *folder, struct arena *arena, name_list *paths, struct error *err);

struct text folder_part(const char *path);       /* with its slash */
struct short_text and_other_files(size_t count); /* " and 2 other files"; empty for 0 */

void inputs_free(struct inputs *inputs);
#endif
