/* The folders that hold cache files, and the files' names and upkeep. */
#ifndef LAYUP_IMPORT_CACHE_FOLDER_H
#define LAYUP_IMPORT_CACHE_FOLDER_H
#include "inputs.h"

/* Texts from this header are in the arena. A folder is NULL where there is none. */
const char *cache_usual_folder(struct arena *arena);
/* A private folder under $TMPDIR, for when the usual one cannot be written. */
const char *cache_spare_folder(struct arena *arena, bool should_make);

/* Fails if another user could swap the folder's files, or the folder itself. */
bool cache_check_folder(const char *folder, struct error *err);
/* Whether this is a plain file that no other user can have written. */
bool cache_trusts_file(const char *path);

uint64_t build_hash(void); /* differs between builds of layup */

/* The file for these inputs, as read by this build. */
const char *cache_file(struct arena *arena, const char *folder, const struct inputs *inputs);
bool is_cache_name(const char *name);
/* The path of a cache file's memo, which every state of the same inputs shares. */
const char *cache_memo_of(struct arena *arena, const char *file);
bool cache_remove(struct arena *arena, const char *file); /* with its memo; sets errno */

/* Removes what was derived from a cache file; or with NULL, from files that are gone. */
void cache_remove_derived(const char *folder, const char *file);

struct cache_entry {
    const char *path;
    uint64_t size; /* with what is derived from it */
    int64_t used;  /* nanoseconds since 1970 */
};
typedef ARRAY(struct cache_entry) cache_entries;

/* Adds the user's cache files in a folder, and sorts all with the most recently used first. */
bool cache_find_entries(struct arena *arena, const char *folder, cache_entries *entries,
                        struct error *err);
bool cache_limit(uint64_t *bytes, struct error *err);

/* Removes earlier versions of a new file's trace, then the least recently used until the rest
 * fit. The new file always stays. */
void cache_make_room(const char *folder, const char *new_file, uint64_t limit);
#endif
