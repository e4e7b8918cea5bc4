/*
 * The heatmap, at three levels: the fleet by repository, a repository by area, and an area by
 * attack class. The glyph carries a cell's state and the digits its findings, so colour only helps.
 * A row's name stands for the row, and the row "all" for the columns.
 */
#include <stdlib.h>
#include <string.h>

#include "panes.h"
#include "spoor/words.h"

enum { CELL_WIDTH = 3, MOST_GAPS = 500 };

struct heatmap {
	struct sheet *sheet;
	struct item scope;
	strings classes;
	VEC(struct heat_row {
		const char *name;
		heats heats;
	}) rows;
	heats totals; /* of every row, shown or not */
	bool ends;    /* the last row is among them */
	int states[CELL_STATE_COUNT];
};

static void put_heat(struct sheet *sheet, enum cell_state state, int found)
{
	const char *pair = glyph(GLYPH_NOT_COVERED + state);

	sheet_add(sheet, ROLE_NOT_COVERED + state, pair, glyph_fit(pair, found < 10 ? 2 : 1));
	if (found)
		sheet_put(sheet, ROLE_WARNING, "%d", found);
}

static void put_legend(struct sheet *sheet)
{
	static const char *const words[] = { "none",	"queued", "running", "thin",
					     "shallow", "done",	  "failed",  "n/a" };

	sheet_legend(sheet);
	for (enum cell_state state = 0; state < CELL_STATE_COUNT; state++) {
		const char *pair = glyph(GLYPH_NOT_COVERED + state);

		sheet_add(sheet, ROLE_NOT_COVERED + state, pair, glyph_fit(pair, 1));
		sheet_put(sheet, ROLE_DIM, " %s ", words[state]);
	}
	sheet_put(sheet, ROLE_WARNING, "3");
	sheet_put(sheet, ROLE_DIM, " found");
}

static void add_total(struct heatmap *map, const struct heat *heat)
{
	vec_add(&map->sheet->arena, &map->totals, *heat);
	strings_add_once(&map->sheet->arena, &map->classes, heat->attack_class);
	for (int state = 0; state < CELL_STATE_COUNT; state++)
		map->states[state] += heat->cells[state];
}

static int gather_fleet(struct heatmap *map, struct store *store, const repositories *repos,
			const struct question *question)
{
	struct arena *arena = &map->sheet->arena;
	int64_t position = -1;
	struct query window;
	heats list;

	if (store_heat(&list, arena, store, NULL))
		return -1;
	vec_each(heat, &list)
		add_total(map, heat);
	vec_each(repo, repos)
		if (same(repo->name, question->selected.repo))
			position = repo - repos->at;
	pane_window_of_words(&window, map->sheet, question, repos->len + !!repos->len, position);
	map->ends = repos->len && window.offset + window.limit > repos->len;
	for (size_t i = window.offset; i < MIN(window.offset + window.limit, repos->len); i++) {
		if (store_heat(&list, arena, store, repos->at[i].name))
			return -1;
		vec_add(arena, &map->rows, (struct heat_row){ repos->at[i].name, list });
	}
	return 0;
}

static int gather_repo(struct heatmap *map, struct store *store)
{
	struct arena *arena = &map->sheet->arena;
	cells list;

	if (store_cells(&list, arena, store, map->scope.repo, NULL))
		return -1;
	vec_each(cell, &list) {
		struct heat heat = { cell->attack_class, cell->state, .findings = cell->findings };

		heat.cells[cell->state] = 1;
		if (!map->rows.len || !same(vec_last(&map->rows)->name, cell->area))
			vec_add(arena, &map->rows, (struct heat_row){ .name = cell->area });
		vec_add(arena, &vec_last(&map->rows)->heats, heat);
		add_total(map, &heat);
	}
	map->ends = list.len;
	return 0;
}

static const struct heat *heat_in(const struct heat_row *row, const char *attack_class)
{
	vec_each(heat, &row->heats)
		if (same(heat->attack_class, attack_class))
			return heat;
	return NULL;
}

static void put_name(struct sheet *sheet, const struct item *item, enum role role, const char *name)
{
	sheet_row(sheet, item);
	sheet_field(sheet, 0, item);
	sheet_put(sheet, role, "%s", name);
}

static void put_totals(struct heatmap *map)
{
	struct item item = map->scope;

	put_name(map->sheet, &item, ROLE_DIM, "all");
	for (size_t i = 0; i < map->classes.len; i++) {
		int found = 0;

		item.attack_class = map->classes.at[i];
		vec_each(heat, &map->totals)
			found += same(heat->attack_class, item.attack_class) ? heat->findings : 0;
		sheet_field(map->sheet, (int)i + 1, &item);
		sheet_put(map->sheet, found ? ROLE_TEXT : ROLE_DIM, found < 1000 ? "%2d" : "%dk",
			  found < 1000 ? found : found / 1000);
	}
}

static void put_grid(struct heatmap *map)
{
	struct sheet *sheet = map->sheet;
	int spare = sheet->width - (int)map->classes.len * (CELL_WIDTH + 1);

	sheet->tight = spare < 30;
	sheet_column(sheet, (struct column){ map->scope.repo ? "area" : "repository",
					     .most = MAX(spare - (sheet->tight ? 0 : 10), 12) });
	for (size_t i = 0; i < map->classes.len; i++) {
		const char *name = map->classes.at[i];

		sheet_column(sheet,
			     (struct column){ i < CLASS_COUNT ? attack_classes[i].column
							      : arena_strndup(&sheet->arena, name,
									      CELL_WIDTH),
					      name, .least = CELL_WIDTH });
	}
	vec_each(row, &map->rows) {
		struct item item = map->scope;

		*(item.repo ? &item.area : &item.repo) = row->name;
		put_name(sheet, &item, ROLE_TEXT, row->name);
		for (size_t i = 0; i < map->classes.len; i++) {
			const struct heat *heat =
				heat_in(row, item.attack_class = map->classes.at[i]);

			sheet_field(sheet, (int)i + 1, &item);
			put_heat(sheet, heat ? heat->state : CELL_NOT_COVERED,
				 heat ? heat->findings : 0);
		}
	}
	if (map->ends)
		put_totals(map);
}

/* CLASS_COUNT for a class that Recon has added. */
static int class_number(const char *name)
{
	int number = 0;

	while (number < CLASS_COUNT && !same(attack_classes[number].name, name))
		number++;
	return number;
}

static const char *class_title(const char *name)
{
	return class_number(name) < CLASS_COUNT ? attack_classes[class_number(name)].title : name;
}

static int by_class(const void *a, const void *b)
{
	const char *one = ((const struct cell *)a)->attack_class;
	const char *other = ((const struct cell *)b)->attack_class;
	int order = class_number(one) - class_number(other);

	return order ? order : strcmp(one, other);
}

static int put_area(struct heatmap *map, struct store *store)
{
	struct sheet *sheet = map->sheet;
	struct item item = map->scope;
	cells list;

	if (store_cells(&list, &sheet->arena, store, item.repo, NULL))
		return -1;
	sheet_column(sheet, (struct column){ .heading = "" });
	sheet_column(sheet, (struct column){ "attack class", .least = 16, .elastic = true });
	sheet_column(sheet, (struct column){ .heading = "state" });
	sheet_column(sheet, (struct column){ "read", .right = true });
	sheet_column(sheet, (struct column){ "engine", .spare = 1 });
	vec_sort(&list, by_class);
	vec_each(cell, &list) {
		if (!same(cell->area, item.area))
			continue;
		map->states[cell->state]++;
		item.attack_class = cell->attack_class;
		sheet_row(sheet, &item);
		sheet_field(sheet, 0, NULL);
		put_heat(sheet, cell->state, cell->findings);
		sheet_cell(sheet, 1, ROLE_TEXT, class_title(cell->attack_class));
		sheet_cell(sheet, 2, ROLE_DIM,
			   words_spaced(&sheet->arena, cell_state_name(cell->state)));
		sheet_cell(sheet, 3, ROLE_TEXT,
			   arena_printf(&sheet->arena, "%d/%d", cell->functions_read,
					cell->functions_total));
		sheet_cell(sheet, 4, ROLE_DIM, cell->engine);
	}
	return 0;
}

static void put_title(const struct heatmap *map)
{
	struct sheet *sheet = map->sheet;
	int all = -map->states[CELL_NOT_APPLICABLE];

	for (int state = 0; state < CELL_STATE_COUNT; state++)
		all += map->states[state];
	sheet_title(sheet);
	sheet_put(sheet, ROLE_PLACE, "%s",
		  map->scope.repo ? item_name(&sheet->arena, &map->scope) : "");
	sheet_dot(sheet);
	sheet_put(sheet, ROLE_TEXT, "%d/%d done", map->states[CELL_DONE], all);
	if (map->states[CELL_FAILED])
		sheet_put(sheet, ROLE_ERROR, ", %d failed", map->states[CELL_FAILED]);
}

static int load_coverage(struct sheet *sheet, struct triage *triage,
			 const struct question *question)
{
	struct heatmap map = { .sheet = sheet, .scope = question->about };
	repositories repos;

	if (store_repos(&repos, &sheet->arena, triage->store, 0))
		return -1;
	if (repos.len == 1)
		sheet->about.repo = map.scope.repo = repos.at->name;
	for (int i = 0; i < CLASS_COUNT; i++)
		vec_add(&sheet->arena, &map.classes, attack_classes[i].name);
	if (map.scope.area   ? put_area(&map, triage->store)
	    : map.scope.repo ? gather_repo(&map, triage->store)
			     : gather_fleet(&map, triage->store, &repos, question))
		return -1;
	if (!map.scope.area)
		put_grid(&map);
	put_title(&map);
	put_legend(sheet);
	sheet->watches = WATCH_CELLS | WATCH_RUNS | WATCH_FINDINGS;
	sheet->hints = "open requeue hint architecture";
	sheet->empty = "Recon has not yet divided any repository into areas.";
	return 0;
}

const struct pane_ops coverage_pane = { "Coverage", load_coverage, .lane = LANE_TOTALS };

static void put_gaps(struct sheet *sheet, const struct cell *cell, struct map *seen)
{
	vec_each(gap, &cell->gaps) {
		struct step step = { cell->repo, gap->file, gap->function, .line = gap->line };
		struct item place = item_of_step(&step, NULL);
		const char *key =
			arena_printf(&sheet->arena, "%s:%d %s", gap->file ? gap->file : "",
				     gap->line, gap->reason ? gap->reason : "");

		if (map_get(seen, key) || seen->entries.len >= MOST_GAPS)
			continue;
		if (!seen->entries.len)
			sheet_heading(sheet, "Not read, or not fully");
		map_put(seen, key, gap);
		sheet_row(sheet, &place);
		sheet->hang = 2;
		panes_put_place(sheet, &step, cell->repo);
		sheet_space(sheet, gap->reason ? glyph_columns(gap->reason) : 0);
		sheet_flow(sheet, ROLE_WARNING, gap->reason);
	}
}

static void put_files(struct sheet *sheet, const char *heading, const char *repo,
		      const strings *files)
{
	if (files->len)
		sheet_heading(sheet, heading);
	vec_each(file, files) {
		sheet_row(sheet, &(struct item){ ITEM_PLACE, .repo = repo, .file = *file });
		sheet_put(sheet, ROLE_PLACE, "%s", *file);
	}
}

static int put_findings_in(struct sheet *sheet, struct triage *triage, const struct item *scope)
{
	struct arena *arena = &sheet->arena;
	const char *text = arena_printf(
		arena, "is:open repo:%s area:%s class:%s", filter_quote(arena, scope->repo),
		filter_quote(arena, scope->area), filter_quote(arena, scope->attack_class));
	struct filter filter;
	finding_rows rows;

	if (triage_filter(&filter, arena, triage, FILTER_FINDINGS, text) ||
	    store_finding_rows(&rows, arena, triage->store,
			       &(struct query){ .filter = &filter, .limit = MOST_GAPS }))
		return -1;
	if (rows.len)
		sheet_heading(sheet, "Findings");
	vec_each(row, &rows)
		panes_put_finding(sheet, row);
	return 0;
}

static int put_cell(struct sheet *sheet, struct triage *triage, const struct item *scope)
{
	struct arena *arena = &sheet->arena;
	struct map seen = { 0 };
	strings unread = { 0 };
	struct cell cell;
	struct area area;

	if (store_cell(&cell, arena, triage->store, 0, scope->repo, scope->area,
		       scope->attack_class) ||
	    store_area(&area, arena, triage->store, 0, scope->repo, scope->area))
		return -1;
	sheet_row(sheet, NULL);
	put_heat(sheet, cell.state, 0);
	sheet_put(sheet, ROLE_STRONG, " %s", words_spaced(arena, cell_state_name(cell.state)));
	sheet_dot(sheet);
	sheet_flow(sheet, ROLE_TEXT, class_title(cell.attack_class));
	if (cell.engine)
		sheet_fact(sheet, "Hunted", ROLE_TEXT,
			   arena_printf(arena, "%d of %d functions, at depth %d, by %s",
					cell.functions_read, cell.functions_total, cell.depth,
					cell.engine));
	if (cell.lines_executed)
		sheet_fact(sheet, "Fuzzed", ROLE_TEXT,
			   arena_printf(arena, "%s of this area ran",
					words_count(arena, (size_t)cell.lines_executed, "line")));
	if (cell.findings && put_findings_in(sheet, triage, scope))
		return -1;
	put_gaps(sheet, &cell, &seen);
	map_free(&seen);
	vec_each(file, &area.files)
		if (!strings_have(&cell.files_read, *file))
			vec_add(arena, &unread, *file);
	put_files(sheet, "Files not read", cell.repo, &unread);
	put_files(sheet, "Files read", cell.repo, &cell.files_read);
	return 0;
}

static int count_states(int states[CELL_STATE_COUNT], struct arena *arena, struct store *store,
			const struct item *scope)
{
	heats totals = { 0 };
	cells list = { 0 };

	if (scope->area ? store_cells(&list, arena, store, scope->repo, NULL)
			: store_heat(&totals, arena, store, scope->repo))
		return -1;
	vec_each(cell, &list)
		states[cell->state] += same(cell->area, scope->area);
	vec_each(heat, &totals)
		if (!scope->attack_class || same(heat->attack_class, scope->attack_class))
			for (int state = 0; state < CELL_STATE_COUNT; state++)
				states[state] += heat->cells[state];
	return 0;
}

static int put_summary(struct sheet *sheet, struct store *store, const struct item *scope)
{
	int states[CELL_STATE_COUNT] = { 0 };
	struct map seen = { 0 };
	cells hunted = { 0 };

	if (count_states(states, &sheet->arena, store, scope) ||
	    (scope->repo && store_cells_hunted(&hunted, &sheet->arena, store, 0, scope->repo,
					       scope->area, scope->attack_class)))
		return -1;
	for (enum cell_state state = 0; state < CELL_STATE_COUNT; state++) {
		if (!states[state])
			continue;
		sheet_row(sheet, NULL);
		put_heat(sheet, state, 0);
		sheet_put(sheet, ROLE_TEXT, " %s %s",
			  words_count(&sheet->arena, (size_t)states[state], "cell"),
			  words_spaced(&sheet->arena, cell_state_name(state)));
	}
	vec_each(cell, &hunted)
		put_gaps(sheet, cell, &seen);
	map_free(&seen);
	return 0;
}

int detail_of_cells(struct sheet *sheet, struct triage *triage)
{
	const struct item *scope = &sheet->about;

	sheet->watches = WATCH_CELLS | WATCH_FINDINGS;
	sheet->hints = "requeue hint open architecture";
	sheet->empty = "Recon has not yet found any areas here.";
	sheet_put(sheet, ROLE_STRONG, "%s", item_name(&sheet->arena, scope));
	return scope->area && scope->attack_class ? put_cell(sheet, triage, scope)
						  : put_summary(sheet, triage->store, scope);
}
