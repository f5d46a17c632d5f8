/* What looks for one kind of finding. A new one is a function, and a line in findings.c. */
#ifndef LAYUP_ANALYSIS_FINDINGS_DETECTORS_H
#define LAYUP_ANALYSIS_FINDINGS_DETECTORS_H
#include "analysis/waits/matching.h"

#include "layup/analysis/classes.h"
#include "layup/analysis/findings.h"

/* Adds what is worth saying, which in a healthy run is nothing. */
typedef bool detector(const struct analysis_request *request, const struct classes *classes,
                      struct findings *findings, struct error *err);

detector find_slow_steps, find_device_trouble, find_finish_skew, find_migrations;

/* The same, for those that share the matching of calls across ranks. */
typedef bool matched_detector(const struct matching *matching, struct findings *findings,
                              struct error *err);

matched_detector find_stragglers, find_clock_skew;

/* Not a wait, communication, an annotation, or a call that never returned. */
static inline bool is_shown_work(const struct analysis_request *request,
                                 const struct classes *classes, uint32_t thread, uint32_t kind)
{
    const struct trace *trace = store_trace(request->store);
    return !(classes->of_kind[kind] & (CLASS_WAIT | CLASS_COMMUNICATION | CLASS_ANNOTATION)) &&
           !(trace->kinds[kind].flags & KIND_UNFINISHED) &&
           selection_includes(trace, &request->selection, thread, kind);
}

/* Memory that runs out shows in the list's arena, which findings_compute() checks. */
void findings_add(struct findings *findings, struct finding finding);
void findings_note(struct findings *findings, const char *note); /* a literal, or in the arena */
#endif
