/* Shortened names: what they keep, and that they differ wherever they are shown. */
#include "support/testing.h"

#include "layup/analysis/state_label.h"
#include "layup/base/short_name.h"

#include <locale.h>

static void a_name_loses_what_says_least(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"MPI_Allreduce", "Allreduce"},
        {"MPI_Wait", "MPI_Wait"},
        {"saxpy(float*, float const*)", "saxpy"},
        {"saxpy(double*, float const*)", "…double"},
        {"a_long_tile(1,2)", "a_long…"},
        {"void (anonymous namespace)::Solver::assemble(std::vector<double> const&)", "assemble"},
        {"_ZN4mesh6refineEid", "refine"},
        {"void at::native::elementwise_kernel<128, at::MulFunctor<float>>(int)", "MulFunctor"},
        {"torch/nn/module.py(1743): forward", "forward"},
        {"<built-in method linear of type object at 0x7f>", "linear"},
        {"cudaStreamSynchronize", "Stream…"},
    };
    struct short_names set = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(short_name(&set, cases[i][0], 10), cases[i][1]);
    assert_string_equal(short_name(&set, "_ZN4mesh6refineEid", 40), "mesh::refine(int, double)");
    assert_string_equal(short_word(&set, "MPI_Allreduce", 8), "");
    assert_string_equal(short_name(&set, "MPI_Allreduce", 8), "Allredu…");
    short_names_free(&set);
}

static void labels_fit_and_differ(void **state)
{
    (void)state;
    static const char *const parts[] = {"void ", "at::", "kernel", "<float>", "(int*)",
                                        "MPI_",  "#2",   "…",      "名前",    "_"};
    for (uint64_t round = 0, seed = 5; round < 50; round++) {
        struct short_names set = {0};
        struct names names = {0}, labels = {0};
        uint32_t owners[400];
        for (size_t i = 0; i < COUNT_OF(owners); i++) {
            struct buffer name = {0};
            for (uint64_t count = 1 + random_below(&seed, 9); count > 0; count--)
                buffer_add_string(&name, parts[random_below(&seed, COUNT_OF(parts))]);
            int width = 1 + (int)random_below(&seed, round + 1);
            const char *label = short_name(&set, name.data, width);
            assert_string_equal(short_name(&set, name.data, width), label);
            assert_in_range(text_columns(text_of(label)), width >= 4, width);
            assert_true(text_is_utf8(text_of(label)));
            size_t known = labels.texts.count;
            uint32_t owner = names_add(&names, buffer_text(&name)),
                     id = names_add(&labels, text_of(label));
            if (id == known)
                owners[id] = owner;
            assert_true(!*label || owners[id] == owner);
            buffer_free(&name);
        }
        names_free(&names);
        names_free(&labels);
        short_names_free(&set);
    }
}

#define LONG "a_kernel_with_a_name_that_is_much_longer_than_any_label_for_it"

static void frames_and_sentences_tell_states_apart(void **state)
{
    (void)state;
    const char *path = scratch_file(
        "alike.csv", TEXT("rank,state,start_ns,end_ns\n0," LONG "_x_" LONG ",0,900\n"
                          "1," LONG "_y_" LONG ",0,800\n"
                          "2,MPI_Reduce_scatter_block,0,700\n3,Reduce_scatter_block,0,600\n"));
    const char *legend =
        run_shell("LC_ALL=C.UTF-8 \"$LAYUP\" show alike.csv --size 109x12 | grep %%").out;
    assert_contains(legend, "a_kernel_with");
    assert_contains(legend, "…y ");
    assert_contains(legend, "MPI_Reduce_scatter…");

    struct store *store = open_trace(path);
    const struct trace *trace = store_trace(store);
    struct arena arena = {0};
    for (uint32_t i = 0; i < trace->state_count; i++)
        for (uint32_t k = 0; k < i; k++)
            assert_string_not_equal(state_label(trace, i, &arena), state_label(trace, k, &arena));
    arena_free(&arena);
    store_close(store);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_loses_what_says_least),
        cmocka_unit_test(labels_fit_and_differ),
        cmocka_unit_test(frames_and_sentences_tell_states_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
