/* `:locate` and `:variants`. The work is done once, and its pane is handed the answer as JSON. */
#include "act.h"
#include "panes/panes.h"
#include "spoor/fixes.h"
#include "spoor/located_json.h"

struct fix_errand {
	struct errand errand;
	struct scan_options options; /* its repositories are the consumers */
	struct fix_question question;
	const char *answer;
};

/* A name in the store stands for its repository, unless it is also a path. */
static const char *repo_named(struct arena *arena, struct store *store, const char *word)
{
	struct repository repo;
	struct repo_spec spec;

	if (!repo_spec_parse(&spec, arena, word) || store_repo(&repo, arena, store, 0, word))
		return word;
	return repo.argument;
}

static int file_answer(strings *ids, struct fix_errand *job, const struct located *located)
{
	struct arena *arena = &job->errand.arena;
	const char *id;

	if (job->question.relatives)
		return pipeline_file_relatives(ids, arena, &job->options, located);
	if (!job->options.repos.len || located->abstention)
		return 0;
	if (pipeline_file_trigger(&id, arena, &job->options, located))
		return -1;
	vec_add(arena, ids, id);
	return 0;
}

static int run_fix(struct errand *errand, struct triage *triage)
{
	struct fix_errand *job = (struct fix_errand *)errand;
	struct arena *arena = &errand->arena;
	struct buf text = { 0 };
	struct json_writer out = { .text = &text };
	struct located located;
	strings ids = { 0 };

	job->question.repo = repo_named(arena, triage->store, job->question.repo);
	vec_each(consumer, &job->options.repos)
		*consumer = repo_named(arena, triage->store, *consumer);
	if (pipeline_locate(&located, arena, &job->options, &job->question, errand->progress) ||
	    file_answer(&ids, job, &located))
		return -1;
	json_put_object(&out, NULL);
	exchange_located(&out, &located);
	if (job->question.relatives || ids.len)
		json_put_strings(&out, "filed", &ids);
	json_put_end(&out);
	job->answer = buf_finish(&text, arena);
	return 0;
}

static void show_fix(struct errand *errand, struct ui *ui)
{
	struct fix_errand *job = (struct fix_errand *)errand;

	if (!ui)
		return;
	if (errand->error) {
		ui_complain(ui, "%s", errand->error);
		return;
	}
	if (ui->options->pipeline)
		pipeline_wake(ui->options->pipeline);
	ui_say(ui, "%s", "");
	ui_push(ui, screen_new(&located_pane, &(struct item){ ITEM_VIEW, .label = job->answer },
			       false));
}

/* The options are spelled as on the command line. */
static int read_words(struct fix_errand *job, const char *text)
{
	struct fix_question *question = &job->question;
	strings words = strings_split(&job->errand.arena, text, " ");

	for (size_t i = 0; i < words.len; i++) {
		const char *word = words.at[i];
		bool takes_value = same(word, "--cwe") || same(word, "--id");

		if (takes_value && ++i == words.len)
			return fail_input("%s needs a value", word);
		if (takes_value)
			*(same(word, "--id") ? &question->id : &question->cwe) = words.at[i];
		else if (same(word, "--trace"))
			continue;
		else if (starts_with(word, "--"))
			return fail_input("%s is not an option here; there are --cwe and --id",
					  word);
		else if (!question->fix)
			*(question->repo ? &question->fix : &question->repo) = word;
		else
			vec_add(&job->errand.arena, &job->options.repos, word);
	}
	if (!question->fix || (question->relatives && job->options.repos.len))
		return fail_input(
			"give a repository and its fix: a commit, a range, a patch or an advisory");
	return 0;
}

static int send_fix(struct ui *ui, const char *text, bool relatives)
{
	const struct tui_options *options = ui->options;
	struct fix_errand *job = errand_new(struct fix_errand);

	job->errand.run = run_fix;
	job->errand.done = show_fix;
	job->question.relatives = relatives;
	job->options =
		(struct scan_options){ options->store, options->program, options->settings,
				       .model = options->model, .base_url = options->base_url };
	if (read_words(job, text)) {
		errand_free(&job->errand);
		return -1;
	}
	ui_say(ui, "Reading %s. The answer opens when it is ready.", job->question.fix);
	couriers_send(ui->couriers, LANE_SLOW, &job->errand);
	return 0;
}

static int accept_locate(struct ui *ui, const char *text)
{
	return send_fix(ui, text, false);
}

static int accept_variants(struct ui *ui, const char *text)
{
	return send_fix(ui, text, true);
}

static void ask_for_fix(struct ui *ui, const char *argument, struct asking asking)
{
	const char *repo = ui->act->selected.repo;

	asking.text = repo ? arena_printf(&ui->act->errand.arena, "%s ", repo) : NULL;
	asking.complete = complete_path;
	if (!argument)
		prompt_open(&ui->prompt, &asking);
	else if (asking.accept(ui, argument))
		ui_complain(ui, "%s", error_text());
}

void action_locate(struct ui *ui, const char *argument)
{
	ask_for_fix(ui, argument,
		    (struct asking){ "Locate, REPO FIX: ",
				     "Name consumers after them to file the trigger and trace it.",
				     .accept = accept_locate });
}

void action_variants(struct ui *ui, const char *argument)
{
	ask_for_fix(ui, argument,
		    (struct asking){ "Variants, REPO FIX: ", .accept = accept_variants });
}
