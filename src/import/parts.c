#include "parts.h"

#include "layup/store/store_file.h"

#include <stdio.h>

struct short_text part_name(unsigned number, unsigned count)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "part-%u-of-%u.layup", number, count);
    return name;
}

struct roll_call {
    struct shard first;
    const struct input_file *first_file;
    bool *is_present;
};

static bool call_part(struct roll_call *roll, const struct input_file *file, struct error *err)
{
    struct store_file about;
    bool ok = store_file_describe(file->given, &about, err);
    buffer_free(&about.first_source);
    if (ok && about.joins_others)
        return fail(err, "%s only points to other files, which layup does not follow; name those",
                    file->given);
    struct shard shard = about.shard;
    if (!ok || shard.count == 0)
        return ok;
    if (shard.count > PART_LIMIT || shard.number >= shard.count)
        return fail(err, "%s is damaged (its part number is wrong); import it again", file->given);
    if (!roll->is_present)
        *roll = (struct roll_call){shard, file, xcalloc(shard.count, sizeof *roll->is_present)};
    if (shard.import != roll->first.import || shard.count != roll->first.count)
        return fail(err,
                    "%s and %s come from different imports, or the traces changed between them; "
                    "run the whole import again, after removing any parts of another count",
                    roll->first_file->given, file->given);
    if (roll->is_present[shard.number])
        return fail(err, "%s: part %u is there twice; remove one", file->given, shard.number);
    roll->is_present[shard.number] = true;
    return true;
}

static void name_missing(const struct roll_call *roll, struct buffer *out)
{
    enum { NAMED_LIMIT = 5 };
    unsigned missing = 0, first = 0;
    for (unsigned i = 0; i < roll->first.count; i++) {
        if (roll->is_present[i])
            continue;
        first = missing ? first : i;
        if (missing++ < NAMED_LIMIT)
            buffer_printf(out, "%s%s", missing > 1 ? ", " : "",
                          part_name(i, roll->first.count).text);
    }
    if (missing > NAMED_LIMIT)
        buffer_printf(out, " and %u more", missing - NAMED_LIMIT);
    if (missing)
        buffer_printf(
            out,
            " %s missing; run the import again, which does only what is missing (--shard %u/%u)",
            missing > 1 ? "are" : "is", first, roll->first.count);
}

bool parts_take(struct inputs *inputs, struct parts *parts, struct error *err)
{
    struct roll_call roll = {0};
    struct input_file *files = inputs->files.items, first_part = {0};
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->files.count; i++) {
        bool is_named_so = text_ends(text_of(files[i].path), ".layup");
        if (files[i].is_stream || !(is_named_so || files[i].verdict.role == FILE_STORE)) {
            files[kept++] = files[i];
            continue;
        }
        if (!roll.is_present)
            first_part = files[i];
        ok = call_part(&roll, roll.is_present ? &files[i] : &first_part, err);
        if (ok)
            ARRAY_PUSH(&parts->paths, files[i].path);
    }
    inputs->files.count = kept;

    if (ok && roll.is_present)
        name_missing(&roll, &parts->warning);
    free(roll.is_present);
    if (ok && parts->warning.size && first_part.is_found)
        return fail(err, "%s", buffer_string(&parts->warning));
    return ok;
}

void parts_free(struct parts *parts)
{
    free(parts->paths.items);
    buffer_free(&parts->warning);
}
