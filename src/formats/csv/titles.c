#include "titles.h"

#include <ctype.h>

const char *const role_names[ROLE_COUNT] = {"node",   "rank", "thread",  "device",
                                            "stream", "cpu",  "state",   "category",
                                            "start",  "end",  "duration"};

const char *const usual_titles[ROLE_COUNT] = {
    [ROLE_NODE] = "node host hostname",
    [ROLE_RANK] = "rank process pid processid",
    [ROLE_THREAD] = "thread tid worker threadid",
    [ROLE_DEVICE] = "device gpuid agentid deviceid devid",
    [ROLE_STREAM] = "stream strm streamid queueid",
    [ROLE_CPU] = "cpu core",
    [ROLE_STATE] = "jobname state name type event function task kernelname",
    [ROLE_CATEGORY] = "category cat",
    [ROLE_START] = "start begin starttime starttimestamp ts begintime submit",
    [ROLE_END] = "end stop finish endtime endtimestamp stoptime finishtime complete",
    [ROLE_DURATION] = "duration dur elapsed elapsedtime elapsedraw",
};

const struct writer known_writers[] = {
    /* rocprofv3 */
    {"correlationid starttimestamp endtimestamp",
     3,
     {[ROLE_STATE] = "kernelname function name direction operation kind",
      [ROLE_CATEGORY] = "domain kind"},
     .unit = {0, 1, 1},
     .names_file_by_pid = true},
    /* The report cuda_kern_exec_trace of `nsys stats` */
    {"kernelstart kerneldur", 2,
     .titles = {[ROLE_START] = "kernelstart", [ROLE_DURATION] = "kerneldur"}},
    /* Nextflow. A process is a kind of task, and `duration` counts from `submit`. */
    {"start realtime",
     2,
     {[ROLE_RANK] = "rank pid",
      [ROLE_STATE] = "jobname state name process type event function task",
      [ROLE_DURATION] = "realtime"},
     .counts_epoch_ms = true},
    {"taskid hash nativeid realtime",
     2,
     {[ROLE_RANK] = "rank pid",
      [ROLE_STATE] = "jobname state name process type event function task"},
     .counts_epoch_ms = true},
    {.signs = ""},
};

static bool is_gap(char c)
{
    return c == ' ' || c == '_' || c == '-' || c == '.' || c == '/' || c == '\n' || c == '\r';
}

bool same_words(struct text a, struct text b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a.size && is_gap(a.data[i]))
            i++;
        while (j < b.size && is_gap(b.data[j]))
            j++;
        if (i == a.size || j == b.size)
            return i == a.size && j == b.size;
        if (tolower((unsigned char)a.data[i]) != tolower((unsigned char)b.data[j]))
            return false;
    }
}

struct text title_without_unit(struct text title, struct unit *unit)
{
    if (text_ends(title, ")") || text_ends(title, "]")) {
        const char *open = memrchr(title.data, text_ends(title, ")") ? '(' : '[', title.size);
        if (!open)
            return title;
        size_t stem = (size_t)(open - title.data);
        parse_unit(text_trim((struct text){open + 1, title.size - stem - 2}), unit);
        return (struct text){title.data, stem};
    }
    for (size_t at = title.size; at-- > 1;) {
        unsigned char before = (unsigned char)title.data[at - 1];
        if (is_gap((char)before) || (islower(before) && isupper((unsigned char)title.data[at])))
            return parse_unit(text_after(title, at), unit) ? (struct text){title.data, at} : title;
    }
    return title;
}
