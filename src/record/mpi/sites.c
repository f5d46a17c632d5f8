/* Unwinding through a binding takes microseconds. But a binding's frames keep their size, so the
 * program's return address is next time as far up the stack as it was last. */
#include "sites.h"

#include <stdatomic.h>
#include <stddef.h>
#include <unwind.h>

enum { WORD_LIMIT = 512, FRAME_LIMIT = 16, FAILURE_LIMIT = 1000 };

_Thread_local uintptr_t latest_caller;

struct search {
    uintptr_t caller, found, stack; /* the last is the stack pointer in the frame that was found */
    bool has_passed_caller;
    int frames;
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct search *search = context;
    uintptr_t address = _Unwind_GetIP(frame);
    search->has_passed_caller |= address == search->caller;
    if (search->has_passed_caller && address &&
        !(layup_place_of(address - 1, false) & LAYUP_PLACE_IN_MPI)) {
        search->found = address;
        search->stack = _Unwind_GetCFA(frame);
    }
    return search->found || ++search->frames == FRAME_LIMIT ? _URC_END_OF_STACK : _URC_NO_REASON;
}

layup_place site_of(enum call_id id, uintptr_t caller, const void *local)
{
    static _Atomic uint16_t distances[CALL_COUNT], failures[CALL_COUNT];
    layup_place place = layup_place_of(caller - 1, false);
    if (!(place & LAYUP_PLACE_IN_MPI))
        return place;
    const volatile uintptr_t *words = local;
    size_t distance = distances[id];
    place = distance ? layup_known_place(words[distance] - 1) : 0;
    if (place && !(place & LAYUP_PLACE_IN_MPI))
        return place;
    if (failures[id] >= FAILURE_LIMIT)
        return 0;

    struct search search = {.caller = caller};
    _Unwind_Backtrace(visit_frame, &search);
    distance = search.found ? (search.stack - (uintptr_t)local) / sizeof *words - 1 : 0;
    if (distance >= WORD_LIMIT)
        distance = 0;
    while (distance && words[distance] != search.found)
        distance--;
    distances[id] = (uint16_t)distance;
    place = search.found ? layup_known_place(search.found - 1) : 0;
    if (!distance || !place)
        failures[id]++;
    return place;
}
