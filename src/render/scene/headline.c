/* The top finding, which stands under the title. */
#include "layup/analysis/findings.h"
#include "layup/render/scene.h"

#include <stdio.h>

const struct headline *scene_headline(const struct scene *scene)
{
    return scene->headline.document == scene->model->document->id ? &scene->headline : NULL;
}

bool scene_is_analysed(const struct scene *scene)
{
    return scene_headline(scene) && scene->headline.is_fresh;
}

bool scene_blames(const struct scene *scene, const struct row *row)
{
    const struct headline *headline = scene_headline(scene);
    if (!headline || headline->rank == NO_ID || scene->model->trace->rank_count == 1)
        return false;
    bool is_node = row->rank == NO_ID && row->cpu == NO_CPU;
    return is_node ? scene->model->trace->ranks[headline->rank].node == row->node
                   : headline->rank == row->rank;
}

bool headline_find(const struct scene *scene, bool only_hang, unsigned jobs,
                   const atomic_bool *cancel, struct headline *headline, struct error *err)
{
    struct analysis_request request = scene_request(scene, cancel);
    request.selection = (struct selection){.window = scene_whole_run(scene), .view = VIEW_RANK};
    request.jobs = jobs;
    struct findings findings = {0};
    bool ok = (only_hang ? findings_of_hang : findings_compute)(&request, &findings, err);

    *headline = (struct headline){scene->model->document->id, !only_hang, scene->model->trace->span,
                                  .rank = NO_ID, .evidence = ANY_EVIDENCE};
    const char *text = ok ? "No findings" : err->message;
    if (ok && findings.items.count) {
        const struct finding *top = findings.items.items;
        headline->is_found = true;
        headline->is_hang = top->kind == FINDING_HANG;
        headline->rank = top->rank;
        headline->evidence.state = top->evidence.state;
        headline->evidence.thread = top->evidence.thread;
        headline->evidence.time = top->evidence.time;
        text = top->text;
    }
    snprintf(headline->text, sizeof headline->text, "%s%s", ok ? "" : "Findings failed: ", text);
    findings_free(&findings);
    return ok || (err->kind != ERROR_CANCELLED && err->kind != ERROR_DAMAGED);
}
