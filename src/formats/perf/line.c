#include "line.h"

#include "layup/base/array.h"
#include "layup/base/number.h"
#include "layup/base/scan.h"

enum { PREFIX_LIMIT = 160, DIGIT_LIMIT = 18 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *after_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

static const char *before_blanks(const char *start, const char *at)
{
    while (at > start && is_blank(at[-1]))
        at--;
    return at;
}

static struct text between(const char *from, const char *to)
{
    return (struct text){from, (size_t)(to - from)};
}

/* The number that ends at `at`, which moves to its start. Returns how many digits it has. */
static inline int number_before(struct text line, const char **at, int64_t *number)
{
    const char *start = line.data, *end = start + line.size, *first = *at;
    int64_t value = 0, power = 1;
    int digits = 0;
    if (first - start >= 8 && end - first >= 8) { /* the last 8 at once */
        const uint64_t each = UINT64_C(0x0101010101010101);
        uint64_t word = load_word(first - 8) ^ each * '0', unused = 0;
        uint64_t others = (((word & each * 0x7f) + each * (0x7f - 9)) | word) & each * 0x80;
        digits = others ? __builtin_clzll(others) / 8 : 8;
        first -= digits;
        value = digits ? (int64_t)digits_value(first, (size_t)digits, &unused) : 0;
        power = 100000000;
    }
    for (; first > start && is_digit(first[-1]) && digits < DIGIT_LIMIT; digits++, power *= 10)
        value += (*--first - '0') * power;
    *at = first;
    *number = value;
    return digits;
}

static bool take_time(struct text line, const char **at, int64_t *time)
{
    const char *start = line.data;
    static const int64_t scales[] = {1000000, 100000, 10000, 1000, 100, 10, 1};
    enum { FEWEST_DECIMALS = 3, MOST_DECIMALS = 9 };
    int64_t fraction, seconds;
    int decimals = number_before(line, at, &fraction);
    if (decimals < FEWEST_DECIMALS || decimals > MOST_DECIMALS || *at == start || *--*at != '.' ||
        !number_before(line, at, &seconds) || seconds >= TIME_LIMIT / NS_PER_SECOND / 2)
        return false;
    *time = seconds * NS_PER_SECOND + fraction * scales[decimals - FEWEST_DECIMALS];
    return *at == start || is_blank((*at)[-1]);
}

/* Perf gives -1 for a thread that has exited. */
static inline bool take_id(struct text line, const char **at, int64_t *id)
{
    const char *start = line.data;
    const char *first = *at;
    int64_t number;
    if (!number_before(line, &first, &number))
        return false;
    bool is_negative = first > start && first[-1] == '-';
    first -= is_negative;
    if (first > start && !is_blank(first[-1]) && first[-1] != '/')
        return false;
    *id = is_negative ? -1 : number;
    *at = first;
    return true;
}

/* "NAME 300/310 [002]", of which any part may be missing. `-F +misc` adds a word such as "U". */
static void parse_prefix(struct text line, const char *at, struct sample_head *head)
{
    const char *start = line.data;
    at = before_blanks(start, at);
    if (at - start > 2 && is_blank(at[-2]) && at[-1] && strchr("KUHGg", at[-1]))
        at = before_blanks(start, at - 1);
    const char *bracket = at - (at > start);
    int64_t cpu;
    if (at > start && *bracket == ']' && number_before(line, &bracket, &cpu) && bracket > start &&
        bracket[-1] == '[') {
        head->cpu = cpu;
        at = before_blanks(start, bracket - 1);
    }
    const char *whole = at;
    if (take_id(line, &at, &head->tid) && at > start && at[-1] == '/') {
        at--;
        if (!take_id(line, &at, &head->pid)) { /* "migration/0" */
            head->tid = -1;
            at = whole;
        }
    }
    at = before_blanks(start, at);
    head->name = between(after_blanks(start, at), at);
}

static struct text word_at(const char *at, const char *end)
{
    const char *blank = memchr(at, ' ', (size_t)(end - at));
    return between(at, blank ? blank : end);
}

static void parse_event(const char *at, const char *end, struct sample_head *head)
{
    at = after_blanks(at, end);
    const char *digit = at;
    int64_t period = 0;
    while (digit < end && is_digit(*digit) && digit - at < DIGIT_LIMIT)
        period = period * 10 + (*digit++ - '0');
    if (digit > at && (digit == end || is_blank(*digit))) {
        struct text next = word_at(after_blanks(digit, end), end);
        struct sample_frame frame;
        /* An address may be all digits too. */
        if (!next.size || next.data[next.size - 1] == ':' ||
            perf_parse_frame(between(next.data, end), &frame)) {
            head->period = period;
            at = next.data;
        }
    }
    struct text word = word_at(at, end);
    if (word.size && word.data[word.size - 1] == ':') {
        head->event = (struct text){at, word.size - 1};
        at += word.size;
    }
    head->rest = between(after_blanks(at, end), end);
}

bool perf_parse_head(struct text line, struct sample_head *head)
{
    const char *start = line.data, *end = start + line.size;
    const char *limit = start + MIN(line.size, PREFIX_LIMIT);
    for (const char *colon = start; (colon = memchr(colon, ':', (size_t)(limit - colon)));
         colon++) {
        const char *at = colon;
        *head = (struct sample_head){.pid = -1, .tid = -1, .cpu = -1, .event = TEXT("")};
        if ((colon + 1 == end || is_blank(colon[1])) && take_time(line, &at, &head->time)) {
            parse_prefix(line, at, head);
            parse_event(colon + 1, end, head);
            return true;
        }
    }
    return false;
}

static bool is_hex(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

/* The last group in parentheses, which may hold others, if a blank is before it. */
static struct text take_file(struct text *rest)
{
    size_t at = rest->size, depth = 0;
    if (at == 0 || rest->data[at - 1] != ')')
        return TEXT("");
    do {
        at--;
        depth += (size_t)((rest->data[at] == ')') - (rest->data[at] == '('));
    } while (depth && at);
    if (depth || (at && !is_blank(rest->data[at - 1])))
        return TEXT("");
    struct text file = {rest->data + at + 1, rest->size - at - 2};
    *rest = text_trim((struct text){rest->data, at});
    file.size -= text_ends(file, " (deleted)") ? strlen(" (deleted)") : 0;
    const char *slash = memrchr(file.data, '/', file.size);
    return slash ? between(slash + 1, file.data + file.size) : file;
}

bool perf_parse_frame(struct text line, struct sample_frame *frame)
{
    line = text_trim(line);
    size_t digits = 0;
    while (digits < line.size && is_hex(line.data[digits]))
        digits++;
    if (digits == 0 || digits > 16 || (digits < line.size && !is_blank(line.data[digits])))
        return false;
    struct text symbol = text_trim(text_after(line, digits)), file = take_file(&symbol);
    struct text stem = symbol;
    while (stem.size && is_hex(stem.data[stem.size - 1]))
        stem.size--;
    if (text_ends(stem, "+0x"))
        symbol.size = stem.size - strlen("+0x");
    frame->symbol = text_is(symbol, "[unknown]") ? TEXT("") : symbol;
    frame->file = text_is(file, "[unknown]") || text_is(file, "inlined") ? TEXT("") : file;
    return true;
}

struct text perf_plain_event(struct text event)
{
    struct text rest = event, first = text_split(&rest, '/');
    bool is_unit = text_is(first, "cpu") || text_starts(first, "cpu_") || text_starts(first, "arm");
    if (rest.size && is_unit) {
        first = text_split(&rest, '/');
        first = text_split(&first, ',');
    }
    size_t stem = first.size;
    while (stem && first.data[stem - 1] && strchr("ukhIGHpPSDWebR", first.data[stem - 1]))
        stem--;
    return stem && first.data[stem - 1] == ':' ? (struct text){first.data, stem - 1} : first;
}

enum event_sort perf_event_sort(const struct sample_head *head)
{
    struct text event = perf_plain_event(head->event);
    struct sample_frame frame;
    if (text_starts(event.size ? event : head->rest, "PERF_RECORD_"))
        return EVENT_RECORD;
    if (text_is(event, "cpu-clock") || text_is(event, "task-clock"))
        return EVENT_CLOCK;
    if (memchr(event.data, ':', event.size))
        return EVENT_TRACEPOINT;
    if (text_ends(event, "cycles") && !text_find(event, "stall"))
        return EVENT_CYCLES;
    if (text_is(event, "instructions"))
        return EVENT_INSTRUCTIONS;
    /* ftrace gives no subsystem, and `-F` may leave a tracepoint's name out. */
    if (head->rest.size && (!perf_parse_frame(head->rest, &frame) || (event.size && !head->period)))
        return EVENT_TRACEPOINT;
    return event.size ? EVENT_UNEVEN : EVENT_UNNAMED;
}
