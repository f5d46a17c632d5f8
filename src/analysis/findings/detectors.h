/* Detectors look for findings. FINDING_KINDS lists them, and so declares them here. */
#ifndef LAYUP_ANALYSIS_FINDINGS_DETECTORS_H
#define LAYUP_ANALYSIS_FINDINGS_DETECTORS_H
#include "layup/analysis/context.h"
#include "layup/analysis/findings.h"

/* Adds what is worth saying, which in a healthy run is nothing. */
typedef bool detector(const struct analysis_request *request, const struct classes *classes,
                      struct findings *findings, struct error *err);

#define DECLARE_DETECTOR(constant, name, function) detector function;
FINDING_KINDS(DECLARE_DETECTOR)

/* Not a wait, communication, an annotation, or a call that never returned. */
static inline bool is_shown_work(const struct analysis_request *request,
                                 const struct classes *classes, uint32_t thread, uint32_t kind)
{
    const struct trace *trace = store_trace(request->store);
    return !(classes->of_kind[kind] & (CLASS_WAIT | CLASS_COMMUNICATION | CLASS_ANNOTATION)) &&
           !(trace->kinds[kind].flags & KIND_UNFINISHED) &&
           selection_includes(trace, &request->selection, thread, kind);
}

void findings_add(struct findings *findings, struct finding finding);
void findings_note(struct findings *findings, const char *note); /* a literal, or in the arena */
#endif
