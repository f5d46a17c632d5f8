/* What the writers of the formats share. */
#ifndef LAYUP_ANALYSIS_EXPORT_EXPORTER_H
#define LAYUP_ANALYSIS_EXPORT_EXPORTER_H
#include "layup/analysis/export.h"
#include "layup/base/buffer.h"
#include "layup/base/file.h"

struct exporter {
    const struct analysis_request *request;
    const struct trace *trace;
    const struct selection *selection;
    struct store_reader *reader;
    struct output *output;
    struct buffer text;    /* not yet written */
    struct buffer scratch; /* for making a part of it in */
    bool has_failed;       /* and `err` says why; the store's visitors can only stop */
    struct error *err;
};

/* To be called after each line: writes the text once there is enough. False once it has failed. */
bool exporter_go_on(struct exporter *exporter);

/* Leaves an event's attributes in `scratch` as a JSON object, or nothing if it has none. */
bool exporter_read_attributes(struct exporter *exporter, uint32_t thread, uint64_t reference);

/* Visits a thread's selected intervals in order of begin, cut so that nesting them afresh gives
 * each state the exclusive time that it has in the selection. */
typedef bool interval_writer(struct exporter *exporter, uint32_t thread,
                             const struct interval *interval);
bool write_cut_intervals(struct exporter *exporter, uint32_t thread, interval_writer *write);

bool write_chrome(struct exporter *exporter);
bool write_csv(struct exporter *exporter);
#endif
