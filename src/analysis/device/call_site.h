/* What a host call was made for: the operator, module and source line around it. */
#ifndef LAYUP_ANALYSIS_DEVICE_CALL_SITE_H
#define LAYUP_ANALYSIS_DEVICE_CALL_SITE_H
#include "launch_calls.h"

enum site_part {
    SITE_OPERATOR, /* without one, an annotation such as an NVTX range */
    SITE_MODULE,
    SITE_LINE, /* a Python function outside PyTorch itself */
    SITE_PART_COUNT
};

/* The innermost of each; or NULL. They last as long as the call does. */
struct call_site {
    const struct interval *parts[SITE_PART_COUNT];
    const struct interval *outer_operator; /* the one that the program called */
};

/* What call_site_of() needs to know of each kind. The caller frees it. */
uint8_t *site_roles(const struct trace *trace, const struct classes *classes);
struct call_site call_site_of(const uint8_t *roles, const struct host_call *call); /* may be NULL */

/* "Linear_3" and "Linear", for the state "nn.Module: Linear_3". */
const char *module_name(const char *name);
struct text module_class(const char *name);
#endif
