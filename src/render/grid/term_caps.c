#include "layup/base/array.h"
#include "layup/render/grid.h"

#include <langinfo.h>
#include <locale.h>

static const char *wanted_locale(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return value;
    }
    return NULL;
}

bool term_caps_set_locale(void)
{
    /* ssh passes on locales that the host lacks, and containers set none. The terminal at the
     * other end still speaks UTF-8. */
    const char *wanted = wanted_locale();
    if (!wanted || (!setlocale(LC_CTYPE, "") && strcasestr(wanted, "utf"))) {
        if (!setlocale(LC_CTYPE, "C.UTF-8"))
            setlocale(LC_CTYPE, "en_US.UTF-8");
    }
    if (strcmp(nl_langinfo(CODESET), "UTF-8") == 0)
        return true;
    /* Any other encoding would load one of the host's modules, which a static program cannot rely
     * on. Only ASCII is drawn anyway. */
    setlocale(LC_CTYPE, "C");
    return false;
}

bool term_caps_forbid_colour(void)
{
    const char *value = getenv("NO_COLOR");
    return value && *value;
}
