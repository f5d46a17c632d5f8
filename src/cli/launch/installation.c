#include "installation.h"

#include "layup/base/array.h"
#include "layup/base/file.h"

#include <limits.h>
#include <locale.h>

const char *installation_find(const char *name, struct arena *arena)
{
    /* In the build folder, and once installed. */
    static const char *const folders[] = {"lib", LAYUP_BIN_TO_LIB "/layup"};
    char own[PATH_MAX], found[PATH_MAX];
    if (!realpath("/proc/self/exe", own))
        return NULL;
    struct text bin = {own, (size_t)(path_last_part(own) - own)};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (realpath(arena_printf(arena, "%.*s%s/%s", TEXT_ARGS(bin), folders[i], name), found))
            return arena_copy(arena, text_of(found));
    return NULL;
}

void installation_supply_locale(void)
{
    struct arena arena = {0};
    const char *folder = installation_find("locale", &arena);
    if (folder) {
        locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
        if (unicode)
            freelocale(unicode);
        else
            setenv("LOCPATH", folder, true);
    }
    arena_free(&arena);
}
