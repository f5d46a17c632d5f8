#include "layup/base/markdown.h"

static bool is_letter_or_digit(uint32_t character)
{
    uint32_t lower = character | 0x20;
    return (lower >= 'a' && lower <= 'z') || (character >= '0' && character <= '9');
}

void markdown_add_text(struct buffer *out, struct text text)
{
    for (uint32_t before = ' '; text.size;) {
        uint32_t character = text_next_safe_character(&text);
        bool is_within_word = is_letter_or_digit(before) && text.size > 0 &&
                              is_letter_or_digit((unsigned char)text.data[0]);
        if ((character < 0x80 && strchr("\\`*[]<>|&~$", (int)character)) ||
            (character == '_' && !is_within_word))
            buffer_add_byte(out, '\\');
        buffer_add_character(out, character);
        before = character;
    }
}
