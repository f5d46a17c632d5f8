/* Programs are built against a copy that was installed, and then moved. */
#include "support/testing.h"

static void succeed(const char *command)
{
    struct outcome outcome = run_shell("set -e; lib=$PWD/moved/" LIB_FOLDER "; %s", command);
    if (outcome.status != 0)
        test_stop(__FILE__, __LINE__, "%s: %s%s", command, outcome.out, outcome.errors);
}

static void check_records(const char *program)
{
    assert_string_equal(run_shell("moved/bin/layup record -o %s.run ./%s && moved/bin/layup sql "
                                  "%s.run 'SELECT state FROM intervals' --format csv",
                                  program, program, program)
                            .out,
                        "state\nhello\n");
}

static int install(void **state)
{
    struct text program = TEXT("#include <layup/record.h>\n"
                               "int main(void)\n"
                               "{\n"
                               "    layup_begin(layup_describe(\"hello\", 0, LAYUP_ANY_COLOUR));\n"
                               "    layup_end();\n"
                               "    return 0;\n"
                               "}\n");
    scratch_file("hello.c", program);
    scratch_file("hello.cc", program);
    succeed("'" CMAKE "' --install '" BUILD_FOLDER "' --prefix \"$PWD/first\"; mv first moved");
    return 0;
}

static void c_builds_with_pkg_config(void **state)
{
    succeed("cc -std=c99 -Wall -Wpedantic -Werror hello.c -o c -Wl,-rpath,$lib "
            "$(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs layup-record)");
    check_records("c");
}

static void cxx_builds_with_the_cmake_package(void **state)
{
    if (run_shell("command -v c++").status != 0)
        skip();
    scratch_file("CMakeLists.txt", TEXT("cmake_minimum_required(VERSION 3.16)\n"
                                        "project(hello CXX)\n"
                                        "find_package(layup 0.1 REQUIRED)\n"
                                        "add_executable(shared hello.cc)\n"
                                        "target_link_libraries(shared layup::record)\n"
                                        "add_executable(static hello.cc)\n"
                                        "target_link_libraries(static layup::record_static)\n"));
    succeed("'" CMAKE "' -S . -B out -DCMAKE_PREFIX_PATH=\"$PWD/moved\"; '" CMAKE "' --build out");
    check_records("out/shared");
    check_records("out/static");
}

static void the_mpi_libraries_are_found_and_harmless_in_a_shell(void **state)
{
    succeed("for mpi in mpich openmpi; do "
            "test -e '" BUILD_FOLDER "'/lib/liblayup-mpi-$mpi.so || continue; "
            "moved/bin/layup record --mpi $mpi sh -c 'cat /proc/self/maps' >maps; "
            "grep /moved/.*/layup/liblayup-mpi-$mpi.so maps; grep /moved/.*liblayup-record maps; "
            "done");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_builds_with_pkg_config),
        cmocka_unit_test(cxx_builds_with_the_cmake_package),
        cmocka_unit_test(the_mpi_libraries_are_found_and_harmless_in_a_shell),
    };
    return cmocka_run_group_tests(tests, install, NULL);
}
