/* The files that a request names. */
#ifndef LAYUP_IMPORT_INPUTS_H
#define LAYUP_IMPORT_INPUTS_H
#include "layup/import/import.h"

struct input_file {
    const char *given; /* as the user would know it; "-" for standard input */
    const char *path;  /* absolute; for a pipe, a name */
    uint64_t size;
    uint64_t identity; /* changes when the file does */
    bool is_stream;    /* it can be read only once */
    bool is_found;     /* in a folder, not named; so it need not be a trace */
    bool is_archive;   /* its events are in other files, which a reader may share out */
};

/* Zeroed, it is empty. */
struct inputs {
    ARRAY(struct input_file) files; /* in natural order, each once */
    uint64_t total_size;
    bool has_stream;
    bool is_divided; /* these are some of the files of a divided import */
    struct arena arena;
};

bool inputs_list(const struct import_request *request, struct inputs *inputs, struct error *err);
/* Hashes of the paths and the options, and of the files' present state. */
uint64_t inputs_name_hash(const struct inputs *inputs, const struct read_options *options);
uint64_t inputs_state_hash(const struct inputs *inputs);

void inputs_free(struct inputs *inputs);
#endif
