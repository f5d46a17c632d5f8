/* A stream of bytes from a file or a pipe, with gzip and zstd unpacked. One thread at a time.
 * Reading never fails outright: where the data is cut short, damaged or unreadable the stream
 * ends, and input_problem() says why. */
#ifndef LAYUP_BASE_INPUT_H
#define LAYUP_BASE_INPUT_H
#include "layup/base/error.h"
#include "layup/base/text.h"

struct input;

struct input_watch {
    const atomic_bool *cancel;  /* ends the stream, also while it waits on a pipe */
    _Atomic uint64_t *progress; /* grows by the bytes taken from the file, before unpacking */
    uint64_t limit; /* if not 0, the file seems to be cut after about so many unpacked bytes */
};

/* "-" is standard input. The watch's members may be NULL, and must outlive the input. */
struct input *input_open(const char *path, struct input_watch watch, struct error *err);
void input_close(struct input *input); /* accepts NULL */

/* From here on, drops a byte order mark and turns UTF-16 into UTF-8. Call it before reading. */
void input_decode_text(struct input *input);

/* The next `size` bytes, or all that are left, without taking them. Valid until the next call. */
struct text input_peek(struct input *input, size_t size);

/* Takes `size` bytes; fewer only at the end. */
size_t input_read(struct input *input, void *into, size_t size);
uint64_t input_offset(const struct input *input); /* bytes taken so far */

const char *input_problem(const struct input *input); /* NULL if there was none */

/* Fails if the problem was no fault of the data, so that what came before must not pass for all. */
bool input_check_system(const struct input *input, struct error *err);
bool input_has_changed(struct input *input); /* whether the file was written since opening */

/* Whether this is a plain, unpacked file. input_spool() makes it one, by copying what is left to
 * a nameless file in `folder`; call it before reading. */
bool input_can_seek(const struct input *input);
bool input_spool(struct input *input, const char *folder, struct error *err);

/* Call the first before reading, and the second to start again from the first byte. An input that
 * cannot seek is copied to a nameless file in `folder` as it is read, and then ends where that
 * reading stopped. */
bool input_allow_rewind(struct input *input, const char *folder, struct error *err);
void input_rewind(struct input *input);

/* Moves an input that can seek to a place that input_offset() gave, also of an earlier opening. */
void input_seek(struct input *input, uint64_t offset);

/* These need an input that can seek, and do not move the stream. */
uint64_t input_size(const struct input *input);
size_t input_read_at(struct input *input, uint64_t offset, void *into, size_t size);
int input_descriptor(const struct input *input); /* borrowed, for a library that reads it itself */
#endif
