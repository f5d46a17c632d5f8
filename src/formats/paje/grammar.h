/* The lines of a Paje file, and the %EventDef blocks that say what their values mean. */
#ifndef LAYUP_FORMATS_PAJE_GRAMMAR_H
#define LAYUP_FORMATS_PAJE_GRAMMAR_H
#include "layup/base/map.h"
#include "layup/base/scan.h"

enum { VALUE_LIMIT = 64 }; /* on a line, with its id; later ones are passed over */

/* What split_line() needs marked. */
#define PAJE_MARKS TEXT(" \t\r\n\"")

enum action {
    PUSH_STATE,
    SET_STATE,
    POP_STATE,
    RESET_STATE, /* the last of those that change a stack */
    DEFINE_TYPE,
    DEFINE_VALUE,
    CREATE_CONTAINER,
    DESTROY_CONTAINER,
    NEW_EVENT,
    SET_VARIABLE,
    ADD_VARIABLE,
    SUB_VARIABLE,
    START_LINK,
    END_LINK,
    INCLUDE_FILE,
    UNKNOWN_ACTION,
};

enum part {
    PART_TIME,
    PART_TYPE,
    PART_CONTAINER,
    PART_VALUE,
    PART_ALIAS,
    PART_NAME,
    PART_COLOUR,
    PART_END_POINT, /* a link's container at this end */
    PART_KEY,
    PART_COUNT
};

struct extra_field {
    const char *name;
    uint8_t place;
    bool is_number;
};

/* It never moves. Once it is complete, only `is_replaced` changes. */
struct definition {
    enum action action;
    uint8_t places[PART_COUNT]; /* among a line's values; 0, the id's place, if it has none */
    uint8_t value_count, extra_count;
    bool is_replaced;
    struct extra_field extras[VALUE_LIMIT];
};

/* Zeroed, it is empty. */
struct grammar {
    struct names ids;
    ARRAY(struct definition *) definitions; /* by index in `ids` */
    struct definition *unfinished;
    struct arena arena;
};

struct line {
    struct text values[VALUE_LIMIT];
    size_t count;
};

/* Splits the line that starts at `at`, and returns the start of the next. A byte past the text's
 * end must be readable. A quote that is not closed ends with its line. */
size_t split_line(const struct marks *marks, struct text text, size_t at, struct line *line);

/* Empty where the definition or the line lacks it. */
static inline struct text value_at(const struct line *line, uint8_t place)
{
    return place && place < line->count ? line->values[place] : TEXT("");
}

#define UNDEFINED_LINE (NO_ID - 1)

/* Takes any line, and returns the index of its definition: UNDEFINED_LINE if it lacks one, and
 * NO_ID for a comment, an empty line or part of a definition. */
void grammar_take(struct grammar *grammar, const struct line *line, uint32_t *id);
void grammar_free(struct grammar *grammar);
#endif
