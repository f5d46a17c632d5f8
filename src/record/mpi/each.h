/* EACH(f, a, b, c) is `f a, f b, f c`, for up to 13 items. Each item is in parentheses. */
#ifndef LAYUP_RECORD_MPI_EACH_H
#define LAYUP_RECORD_MPI_EACH_H

#define EACH(f, ...) \
    EACH_PICK(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, __VA_ARGS__)
#define EACH_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, count, ...) EACH_##count

// NOLINTBEGIN(bugprone-macro-parentheses): an item brings its own
#define EACH_1(f, item) f item
#define EACH_2(f, item, ...) f item, EACH_1(f, __VA_ARGS__)
#define EACH_3(f, item, ...) f item, EACH_2(f, __VA_ARGS__)
#define EACH_4(f, item, ...) f item, EACH_3(f, __VA_ARGS__)
#define EACH_5(f, item, ...) f item, EACH_4(f, __VA_ARGS__)
#define EACH_6(f, item, ...) f item, EACH_5(f, __VA_ARGS__)
#define EACH_7(f, item, ...) f item, EACH_6(f, __VA_ARGS__)
#define EACH_8(f, item, ...) f item, EACH_7(f, __VA_ARGS__)
#define EACH_9(f, item, ...) f item, EACH_8(f, __VA_ARGS__)
#define EACH_10(f, item, ...) f item, EACH_9(f, __VA_ARGS__)
#define EACH_11(f, item, ...) f item, EACH_10(f, __VA_ARGS__)
#define EACH_12(f, item, ...) f item, EACH_11(f, __VA_ARGS__)
#define EACH_13(f, item, ...) f item, EACH_12(f, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
#endif
