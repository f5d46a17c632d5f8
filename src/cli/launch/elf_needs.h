/* The shared libraries that a program names, read without running it. */
#ifndef LAYUP_CLI_LAUNCH_ELF_NEEDS_H
#define LAYUP_CLI_LAUNCH_ELF_NEEDS_H
#include "layup/base/map.h"

/* Adds their names. A file that is no ELF program of this machine's class has none. */
void elf_needs(const char *path, struct names *needs);
#endif
