/* Attributes are stored as the members of a JSON object, as loosely as their file wrote them. */
#ifndef LAYUP_TRACE_ATTRIBUTES_H
#define LAYUP_TRACE_ATTRIBUTES_H
#include "layup/base/buffer.h"
#include "layup/trace/model.h"

/* For readers: each appends one member to `members`. */
void attributes_add_text(struct buffer *members, struct text name, struct text value);
void attributes_add_integer(struct buffer *members, struct text name, int64_t value);
void attributes_add_unsigned(struct buffer *members, struct text name, uint64_t value);
/* The caller may append the rest of the value. */
void attributes_add_json(struct buffer *members, struct text name, struct text json);
void attributes_add_real(struct buffer *members, struct text name, double value);

/* Takes the next member off `rest`, and replaces the buffers' contents with its name and its
 * value as a person would read them: strings unescaped, lists and objects on one line. */
bool attributes_next(struct text *rest, struct buffer *name, struct buffer *value);

/* The value of the member with exactly this name, without its quotes or brackets, and still
 * escaped; empty if there is none. It copies nothing. */
struct text attributes_find(struct text members, const char *name);
/* Takes the next element off such a list, likewise. */
bool attributes_next_item(struct text *list, struct text *item);

/* Finds a typed field or an attribute by its name, in any case, and leaves it in the buffers. */
bool detail_find(const struct detail *detail, const char *wanted, struct buffer *name,
                 struct buffer *value);
/* The field or attribute `bytes`. Returns false unless it is a count. */
bool detail_bytes(const struct detail *detail, int64_t *bytes);

/* Appends the typed fields and the attributes as one strictly valid JSON object. */
void detail_to_json(const struct detail *detail, struct buffer *out);
void detail_add_members(const struct detail *detail, struct buffer *members); /* without braces */

/* Appends what stands between a JSON string's quotes, unescaped. An unknown escape keeps its
 * backslash. */
void json_unescape(struct text escaped, struct buffer *out);
#endif
