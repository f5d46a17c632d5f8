#include "line.h"

#include "layup/base/number.h"

enum { PREFIX_LIMIT = 160, FLAGS_LIMIT = 7 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static char last_of(struct text text)
{
    return text.size ? text.data[text.size - 1] : '\0';
}

static struct text take_last_word(struct text *rest)
{
    while (is_blank(last_of(*rest)))
        rest->size--;
    size_t end = rest->size;
    while (rest->size && !is_blank(last_of(*rest)))
        rest->size--;
    return (struct text){rest->data + rest->size, end - rest->size};
}

static struct text take_word(struct text *rest)
{
    *rest = text_trim(*rest);
    struct text word = {rest->data, 0};
    while (word.size < rest->size && !is_blank(rest->data[word.size]))
        word.size++;
    *rest = text_after(*rest, word.size);
    return word;
}

static size_t leading_digits(struct text text)
{
    size_t count = 0;
    while (count < text.size && is_digit(text.data[count]))
        count++;
    return count;
}

static bool take_last_number(struct text *rest, int64_t *number)
{
    size_t end = rest->size;
    while (is_digit(last_of(*rest)))
        rest->size--;
    return parse_integer((struct text){rest->data + rest->size, end - rest->size}, number);
}

static bool parse_bracketed(struct text word, int64_t *number)
{
    return word.size > 2 && word.data[0] == '[' && last_of(word) == ']' &&
           parse_integer((struct text){word.data + 1, word.size - 2}, number);
}

static bool is_time(struct text word)
{
    size_t whole = leading_digits(word);
    if (whole == 0 || whole == word.size)
        return whole > 0;
    struct text fraction = text_after(word, whole + 1);
    return (word.data[whole] == '.' || word.data[whole] == ',') && fraction.size &&
           leading_digits(fraction) == fraction.size;
}

/* "[002]", "[002] d..3", or the latency form's "2d..3." */
static bool take_cpu(struct text *prefix, struct sched_line *line)
{
    struct text flags = take_last_word(prefix), before = *prefix;
    if (parse_bracketed(flags, &line->cpu))
        return true;
    if (parse_bracketed(take_last_word(&before), &line->cpu)) {
        *prefix = before;
    } else {
        size_t digits = leading_digits(flags);
        if (!parse_integer((struct text){flags.data, digits}, &line->cpu))
            return false;
        flags = text_after(flags, digits);
        if (flags.size == 0 || !strchr(".dDXb", flags.data[0]))
            return false;
    }
    /* The flag's place varies with the kernel, and only it has these letters. */
    for (size_t i = 1; i < flags.size; i++)
        line->in_interrupt |= flags.data[i] && strchr("hHszZ", flags.data[i]);
    return flags.size >= 3 && flags.size <= FLAGS_LIMIT;
}

/* "NAME-310", "NAME-310 ( 300)", "NAME 310" or "NAME 300/310" */
static bool parse_pid(struct text prefix, int64_t *pid)
{
    prefix = text_trim(prefix);
    const char *tgid = last_of(prefix) == ')' ? memrchr(prefix.data, '(', prefix.size) : NULL;
    if (tgid)
        prefix = text_trim((struct text){prefix.data, (size_t)(tgid - prefix.data)});
    if (!take_last_number(&prefix, pid))
        return false;
    if (*pid == 1 && (text_ends(prefix, " -") || text_ends(prefix, "/-")))
        *pid = -1; /* perf's word for a thread that has exited */
    return prefix.size == 0 || strchr("- \t/", last_of(prefix));
}

static bool parse_event(struct text rest, struct sched_line *line)
{
    struct text word = take_word(&rest);
    /* perf may give a period first, and trace-cmd the time since the last event. */
    if (word.size && (leading_digits(word) == word.size || text_starts(word, "(+")))
        word = take_word(&rest);
    if (text_is(word, "print:"))
        word = take_word(&rest);
    if (word.size == 0)
        return false;
    /* perf prints an event as it was asked for: "sched_switch/call-graph=no/:", "sched_switch:k:"
     */
    const char *slash = memchr(word.data, '/', word.size);
    bool is_open = slash && slash == memrchr(word.data, '/', word.size);
    const char *closing = is_open ? text_find(rest, "/: ") : NULL;
    if (closing)
        rest = text_after(rest, (size_t)(closing - rest.data) + 2);
    word.size = slash ? (size_t)(slash - word.data) : word.size - (last_of(word) == ':');
    size_t stem = word.size;
    while (stem > 0 && word.data[stem - 1] && strchr("ukhIGHpPSDWeb", word.data[stem - 1]))
        stem--;
    if (stem > 0 && word.data[stem - 1] == ':')
        word.size = stem - 1;
    const char *colon = memrchr(word.data, ':', word.size);
    line->event = colon ? text_after(word, (size_t)(colon - word.data) + 1) : word;
    line->payload = text_trim(rest);
    return true;
}

bool sched_parse_line(struct text text, struct sched_line *line)
{
    for (size_t at = 1; at + 1 < text.size && at < PREFIX_LIMIT; at++) {
        if (text.data[at] != ':' || !is_digit(text.data[at - 1]) || !is_blank(text.data[at + 1]))
            continue;
        struct text prefix = {text.data, at};
        *line = (struct sched_line){.time = take_last_word(&prefix)};
        if (!is_time(line->time) || !take_cpu(&prefix, line) || line->cpu < 0)
            continue;
        bool has_event = parse_event(text_after(text, at + 1), line);
        if (parse_pid(prefix, &line->pid))
            return has_event;
        line->pid = -1; /* `perf script -F` can leave it out */
        if (has_event && text_starts(line->event, "sched_"))
            return true;
    }
    return false;
}

/* Takes the last `key` and all after it off `rest`, and returns what followed the key. */
static bool take_from_last(struct text *rest, const char *key, struct text *value)
{
    size_t size = strlen(key);
    for (size_t end = rest->size; end >= size; end--) {
        if (rest->data[end - size] == key[0] && memcmp(rest->data + end - size, key, size) == 0) {
            *value = text_after(*rest, end);
            rest->size = end - size;
            return true;
        }
    }
    return false;
}

static bool take_keyed_number(struct text *rest, const char *key, int64_t *number)
{
    struct text value;
    return take_from_last(rest, key, &value) && parse_integer(take_word(&value), number);
}

bool sched_number_of(struct text payload, const char *key, int64_t *number)
{
    return take_keyed_number(&payload, key, number);
}

/* "NAME:310 [120]" */
static bool parse_mention(struct text text, struct task_mention *task)
{
    if (!parse_bracketed(take_last_word(&text), &task->priority))
        return false;
    text = text_trim(text);
    if (!take_last_number(&text, &task->pid) || last_of(text) != ':')
        return false;
    task->name = (struct text){text.data, text.size - 1};
    return true;
}

static bool parse_kernel_switch(struct text payload, struct sched_switch *change)
{
    struct text state;
    if (!take_keyed_number(&payload, " next_prio=", &change->next.priority) ||
        !take_keyed_number(&payload, " next_pid=", &change->next.pid) ||
        !take_from_last(&payload, " next_comm=", &change->next.name) ||
        !take_from_last(&payload, " prev_state=", &state) ||
        !take_keyed_number(&payload, " prev_pid=", &change->previous.pid))
        return false;
    change->previous_state = take_word(&state);
    change->previous.name = text_after(payload, strlen("prev_comm="));
    return true;
}

bool sched_parse_switch(struct text payload, struct sched_switch *change)
{
    *change = (struct sched_switch){0};
    if (text_starts(payload, "prev_comm=") && parse_kernel_switch(payload, change))
        return true;
    /* A name may hold the arrow too. */
    for (struct text rest = payload;;) {
        const char *arrow = text_find(rest, " ==> ");
        if (!arrow)
            return false;
        struct text left = {payload.data, (size_t)(arrow - payload.data)};
        rest = text_after(payload, left.size + strlen(" ==>"));
        change->previous_state = take_last_word(&left);
        if (parse_mention(left, &change->previous) && parse_mention(rest, &change->next))
            return true;
    }
}

bool sched_parse_subject(struct text payload, struct task_mention *task)
{
    if (text_starts(payload, "comm=")) {
        bool has_pid = take_keyed_number(&payload, " pid=", &task->pid);
        task->name = text_after(payload, strlen("comm="));
        return has_pid;
    }
    const char *bracket = memrchr(payload.data, ']', payload.size);
    return bracket &&
           parse_mention((struct text){payload.data, (size_t)(bracket - payload.data) + 1}, task);
}
