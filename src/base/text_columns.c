#include "layup/base/text.h"

#include <wchar.h>

int character_columns(uint32_t character)
{
    int width =
        character < 0x80 || is_control_character(character) ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int text_columns(struct text text)
{
    int columns = 0;
    while (text.size && columns < COLUMN_COUNT_LIMIT)
        columns += character_columns(text_next_character(&text));
    return columns;
}
