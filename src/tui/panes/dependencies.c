/*
 * The dependency graph, as trees that run from each library to those that use it. Every piece of
 * evidence for an edge is a row, which leads to its place in the source. A repository's users are
 * listed once, so that diamonds and cycles end. The trees are laid out from who uses whom, and the
 * evidence is read only for the rows near the screen.
 */

#include "panes.h"

enum { NAME, KIND, VERSION, PLACE, DETAIL };

struct node {
	repo_uses users;
	bool uses_another, listed;
};

/* The rows of one use or, if that has no consumer, the row that heads a library's tree. */
struct branch {
	struct repo_use use;
	size_t row;
	const char *stem, *below; /* what is drawn before its first row, and before the rest */
	bool again;		  /* its own users are listed further up */
};

struct forest {
	struct arena *arena;
	struct map nodes;
	VEC(struct branch) branches;
	size_t rows;
};

static struct node *node_of(struct forest *forest, const char *name)
{
	if (!map_get(&forest->nodes, name))
		map_put(&forest->nodes, name, arena_new(forest->arena, struct node));
	return map_get(&forest->nodes, name);
}

static void add_branch(struct forest *forest, struct branch branch)
{
	branch.row = forest->rows;
	forest->rows += branch.use.evidence;
	vec_add(forest->arena, &forest->branches, branch);
}

static void add_users(struct forest *forest, struct node *library, const char *indent)
{
	library->listed = true;
	vec_each(use, &library->users) {
		bool is_last = use == vec_last(&library->users);
		struct node *user = node_of(forest, use->consumer);
		struct branch branch = { *use,
					 .stem = arena_printf(
						 forest->arena, "%s%s ", indent,
						 glyph(is_last ? GLYPH_LAST_BRANCH : GLYPH_BRANCH)),
					 .below = arena_printf(forest->arena, "%s%s ", indent,
							       is_last ? " " : glyph(GLYPH_BAR)),
					 .again = user->listed };

		add_branch(forest, branch);
		if (user->users.len && !user->listed)
			add_users(forest, user, branch.below);
	}
}

static void add_trees(struct forest *forest, bool roots_only)
{
	map_each(entry, &forest->nodes) {
		struct node *node = entry->value;

		if (node->listed || !node->users.len || (roots_only && node->uses_another))
			continue;
		add_branch(forest, (struct branch){ .use = { NULL, node->users.at->library, 1 } });
		add_users(forest, node, "");
	}
}

static void lay_out(struct forest *forest, const repo_uses *uses)
{
	vec_each(use, uses) {
		struct node *library = node_of(forest, use->library);

		vec_add(forest->arena, &library->users, *use);
		node_of(forest, use->consumer)->uses_another = true;
	}
	add_trees(forest, true);
	add_trees(forest, false);
	map_free(&forest->nodes);
}

static void put_evidence(struct sheet *sheet, const struct branch *branch,
			 const struct dependency *edge, bool opens)
{
	sheet_row(sheet, &(struct item){ ITEM_PLACE, .repo = edge->consumer, .name = edge->library,
					 .file = edge->file, .line = edge->line });
	sheet_field(sheet, NAME, NULL);
	sheet_put(sheet, ROLE_BORDER, "%s", opens ? branch->stem : branch->below);
	if (opens) {
		sheet_put(sheet, ROLE_STRONG, "%s", edge->consumer);
		sheet_put(sheet, ROLE_DIM, "%s", branch->again ? " (see above)" : "");
	}
	sheet_cell(sheet, KIND, ROLE_TEXT, edge->kind);
	sheet_cell(sheet, VERSION, ROLE_TEXT, edge->version);
	sheet_field(sheet, PLACE, NULL);
	panes_put_place(sheet, &(struct step){ .file = edge->file, .line = edge->line }, NULL);
	sheet_cell(sheet, DETAIL, ROLE_DIM, edge->detail);
}

/* Those of its rows that are in the window. */
static int put_branch(struct sheet *sheet, struct store *store, const struct branch *branch,
		      const struct query *window)
{
	const struct repo_use *use = &branch->use;
	size_t first = MAX(branch->row, window->offset);
	size_t end = MIN(branch->row + use->evidence, window->offset + window->limit);
	dependencies edges;

	if (first >= end)
		return 0;
	if (!use->consumer) {
		sheet_row(sheet, &(struct item){ ITEM_CELLS, .repo = use->library });
		sheet_cell(sheet, NAME, ROLE_HEADING, use->library);
		return 0;
	}
	if (store_dependencies(&edges, &sheet->arena, store, use->consumer, use->library))
		return -1;
	for (size_t i = first - branch->row; i < MIN(end - branch->row, edges.len); i++)
		put_evidence(sheet, branch, &edges.at[i], !i);
	return 0;
}

static int load_dependencies(struct sheet *sheet, struct triage *triage,
			     const struct question *question)
{
	struct forest forest = { .arena = &sheet->arena };
	struct query window;
	repo_uses uses;

	if (store_uses(&uses, &sheet->arena, triage->store))
		return -1;
	sheet->watches = WATCH_RUNS;
	sheet->hints = "open edit architecture";
	sheet->empty =
		"No repository here is known to use another. Type :add REPO to add a consumer.";
	sheet_column(sheet, (struct column){ "library, and who uses it", .most = 40 });
	sheet_column(sheet, (struct column){ .heading = "evidence" });
	sheet_column(sheet, (struct column){ "version", .most = 14, .spare = 1 });
	sheet_column(sheet, (struct column){ "place", .most = 32 });
	sheet_column(sheet, (struct column){ "", .least = 12, .elastic = true, .spare = 2 });
	lay_out(&forest, &uses);
	pane_window_of_words(&window, sheet, question, forest.rows, -1);
	vec_each(branch, &forest.branches)
		if (put_branch(sheet, triage->store, branch, &window))
			return -1;
	return 0;
}

const struct pane_ops dependencies_pane = { "Dependencies", .load = load_dependencies };
