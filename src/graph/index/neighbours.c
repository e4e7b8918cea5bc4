/* The fleet's headers are listed once, so that the cost of an index does not grow with the fleet.
 */
#include <stdlib.h>
#include <string.h>

#include "spoor/os.h"
#include "tree.h"

static void file_under(struct header_table *table, const char *name, struct fleet_file file)
{
	struct map_entry *entry = map_enter(&table->files, name, strlen(name));

	if (!entry->value)
		entry->value = arena_new(&table->arena, fleet_files);
	vec_add(&table->arena, (fleet_files *)entry->value, file);
}

static void add_snapshot(struct header_table *table, const struct snapshot *snapshot)
{
	map_put(&table->snapshots, snapshot->name, snapshot);
	vec_each(file, &snapshot->files) {
		const char *name = path_base(file->path);
		const char *made = stand_in_made_by(&table->arena, name);

		if (file->skipped || (!made && language_of(name) != LANGUAGE_HEADER))
			continue;
		file_under(table, name, (struct fleet_file){ snapshot, file, false });
		if (made)
			file_under(table, made, (struct fleet_file){ snapshot, file, true });
	}
}

struct header_table *header_table_open(const struct snapshot *const *snapshots, size_t count)
{
	struct header_table *table = xcalloc(1, sizeof(*table));

	for (size_t i = 0; i < count; i++)
		add_snapshot(table, snapshots[i]);
	return table;
}

void header_table_close(struct header_table *table)
{
	if (!table)
		return;
	map_free(&table->snapshots);
	map_free(&table->files);
	arena_free(&table->arena);
	free(table);
}
