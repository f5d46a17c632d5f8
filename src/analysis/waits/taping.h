/* Writes tapes, from the calls and arrows of the store. */
#ifndef LAYUP_ANALYSIS_TAPING_H
#define LAYUP_ANALYSIS_TAPING_H

#include "matching.h"

/* Sets the tapes of a rank's threads, joins their collectives, and adds to the counts of messages
 * and of polling in `facts`. */
bool tape_rank(const struct matching *matching, struct collective_joiner *joiner,
               struct store_reader *reader, uint32_t rank, struct matching_facts *facts,
               struct error *err);

#endif
