/* The names that a .pcf file gives to a trace's numbers. */
#ifndef LAYUP_FORMATS_PARAVER_PCF_H
#define LAYUP_FORMATS_PARAVER_PCF_H
#include "layup/base/input.h"
#include "layup/base/map.h"

struct pcf_type {
    uint32_t name;
    uint32_t list; /* several types may share one list of values */
};

/* Zeroed, it names nothing. */
struct pcf {
    struct names names;
    struct map states, values, types_by_number;
    ARRAY(struct pcf_type) types;
    ARRAY(bool) lists; /* whether each names a value other than 0 */
};

void pcf_read(struct pcf *pcf, struct input *input);

/* Each is empty where the file gives no name. */
struct text pcf_state(const struct pcf *pcf, int64_t state);
struct text pcf_type(const struct pcf *pcf, int64_t type);
struct text pcf_value(const struct pcf *pcf, int64_t type, int64_t value);

bool pcf_names_values(const struct pcf *pcf, int64_t type);
void pcf_free(struct pcf *pcf);
#endif
