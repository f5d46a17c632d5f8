/* The conditions of a query that narrow a scan. They only ever rule out what cannot match:
 * SQLite tests each row again, so its own rules of comparison decide. */
#ifndef LAYUP_STORE_SQL_CONDITIONS_H
#define LAYUP_STORE_SQL_CONDITIONS_H
#include "tables.h"

#include <sqlite3.h>

enum { CONDITION_LIMIT = 16 };

struct bounds {
    int64_t least, most; /* both included */
};

struct name_test {
    enum meaning meaning;
    enum { TEST_EQUAL, TEST_NUMBER, TEST_LIKE, TEST_GLOB } how;
    size_t text; /* where it is in `texts` */
    double number;
};

/* Zeroed, it is ready for conditions_read(). */
struct conditions {
    bool wants_exclusive;
    bool is_impossible;
    struct bounds bounds[BOUNDED_COUNT];
    struct name_test tests[CONDITION_LIMIT];
    size_t test_count;
    struct buffer texts;
    struct buffer about_kinds; /* the same bytes where the same kinds are allowed; empty for all */
};

/* Chooses the conditions to use, and estimates the cost. */
bool conditions_plan(enum table_id table, const struct trace *trace, sqlite3_index_info *info);

/* Takes what that has chosen, with the values for one scan. */
bool conditions_read(struct conditions *conditions, int flags, const char *plan,
                     sqlite3_value **values, int count);
void conditions_free(struct conditions *conditions);

bool conditions_allow_number(const struct conditions *conditions, enum meaning meaning,
                             int64_t number);
bool conditions_allow_name(const struct conditions *conditions, enum meaning meaning,
                           const char *name);

/* The part of a window in which everything lies whose times are allowed. False if there is none. */
bool conditions_narrow_window(const struct conditions *conditions, struct range *window);
#endif
