/*
 * Recon. A repository's task parses it, divides it into areas and files what the parser lacked.
 * Each area's subtask describes it and starts its hunts.
 */
#include <stdlib.h>

#include "../import/import.h"
#include "../reuse.h"
#include "spoor/os.h"
#include "spoor/past.h"

/* Stands for a repository with no source, so that it shows as not covered and not as clean. */
#define NO_SOURCE "(no-source)"

static struct survey survey_of(struct job *job)
{
	return (struct survey){ job->code->index, job->code->graph, job->code->taint, &job->areas };
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void wish_for_headers(struct job *job)
{
	vec_each(header, &job->code->index->missing) {
		const char *need = arena_printf(
			&job->arena, "%s: %s; wanted by %zu file%s", header->name,
			header->stood_in ? "missing, so a stand-in was used" : "missing",
			header->files.len, plural(header->files.len));

		vec_add(&job->arena, &job->wishes,
			(struct wish){
				.kind = WISH_HEADER, .subject = header->name, .need = need });
	}
}

static void wish_for_flags(struct job *job)
{
	size_t damaged = 0;

	vec_each(function, &job->code->graph->functions)
		damaged += (*function)->ir->damage != NULL;
	if (!damaged || job->code->index->has_compile_db)
		return;
	const char *need = arena_printf(
		&job->arena,
		"compile_commands.json: with guessed flags, %zu function%s did not parse cleanly",
		damaged, plural(damaged));
	vec_add(&job->arena, &job->wishes,
		(struct wish){ .kind = WISH_COMPILE_DB,
			       .subject = "compile_commands.json",
			       .need = need });
}

static int survey_repository(struct job *job)
{
	const char *repo = job->task.repo;

	if (job_refresh(job, repo) || job_codebase(&job->code, job, repo, DEPTH_ALONE) ||
	    progress_say(&job->progress, "writing the architecture document"))
		return -1;
	const struct index *index = job->code->index;
	job->areas = recon_areas(&job->arena, job->code->snapshot, job->code->options);
	struct survey survey = survey_of(job);
	job->document = recon_document(&job->arena, &survey);
	job_log(job, "%zu files parsed, %zu from the cache, %zu unread; %zu functions in %zu areas",
		index->parsed, index->cached, index->unread.len, job->code->graph->functions.len,
		job->areas.len);
	if (!job->areas.len) {
		vec_add(&job->arena, &job->areas, (struct area){ .name = NO_SOURCE });
		vec_add(&job->arena, &job->wishes,
			(struct wish){ .kind = WISH_SOURCE,
				       .subject = repo,
				       .need = arena_printf(
					       &job->arena,
					       "source code: %s has none that is not excluded",
					       repo) });
	}
	wish_for_headers(job);
	wish_for_flags(job);
	outside_hunts_follow(job);
	return imports_carry(job);
}

static int make_past(void *value, struct arena *arena, struct job *job, const char *repo)
{
	const struct snapshot *snapshot;

	return job_snapshot(&snapshot, job, repo)
		       ? -1
		       : past_fixes_of(value, arena, snapshot, &job->progress);
}

static const struct shared_kind past_kind = { "past fixes", sizeof(past_fixes), make_past, NULL,
					      SHARED_LASTS };

/* Where flaws have been fixed before, the hunt comes sooner, and soonest for the same kinds. */
static void follow_hunts(struct job *job, const past_fixes *fixes)
{
	strings classes = config_classes(&job->arena, job->options->settings);
	enum class_id id;

	vec_each(class, &classes)
		job_follow(job,
			   (struct task){ .stage = STAGE_HUNT,
					  .area = job->task.area,
					  .attack_class = *class,
					  .priority = stage_priority(STAGE_HUNT) +
						      (class_parse(&id, *class)
							       ? 0
							       : past_fixes_weight(fixes, id)) });
}

static int survey_area(struct job *job)
{
	const struct task *task = &job->task;

	if (job_codebase(&job->code, job, task->repo, DEPTH_ALONE) ||
	    WITH_STORE(job, store_areas(&job->areas, &job->arena, store, task->run, task->repo)))
		return -1;
	vec_each(area, &job->areas)
		if (same(area->name, task->area))
			job->area = *area;
	if (!job->area.name)
		return 0; /* it has been excluded since */
	const past_fixes *past = shared_get(job, &past_kind, task->repo);
	if (!past)
		return -1;
	struct survey survey = survey_of(job);
	past_fixes fixes = past_fixes_in(&job->arena, past, &job->area);
	job->document =
		arena_printf(&job->arena, "%s%s", recon_section(&job->arena, &survey, &job->area),
			     recon_past_fixes(&job->arena, &survey, &job->area, &fixes));
	follow_hunts(job, &fixes);
	job_follow(job, (struct task){ .stage = STAGE_GAPFILL });
	return 0;
}

static int recon_run(struct job *job)
{
	if (job->task.area)
		return survey_area(job);
	if (job_twin(&job->twin, job))
		return -1;
	if (!(job->reused = job->twin))
		return survey_repository(job);
	job_log(job, "nothing has changed since run %lld, so its work stands",
		(long long)job->twin);
	return 0;
}

static bool meets(const struct job *job, const struct wish *wish)
{
	if (wish->state != WISH_OPEN || same(wish->repo, job->task.repo))
		return false;
	if (wish->kind == WISH_HEADER)
		vec_each(file, &job->code->snapshot->files)
			if (same(path_base(file->path), path_base(wish->subject)))
				return true;
	return wish->kind == WISH_SOURCE && same(wish->subject, job->task.repo);
}

/* A repository that joins a run may have what tasks that ran before it wished for. */
static int heal_wishes(struct job *job, struct store *store)
{
	wishes all;

	if (store_wishes(&all, &job->arena, store, NULL))
		return -1;
	vec_each(wish, &all) {
		tasks blocked;
		bool before = false;

		if (!meets(job, wish))
			continue;
		if (store_wish_blocks(&blocked, &job->arena, store, wish->id))
			return -1;
		vec_each(task, &blocked)
			before |= task->run == job->task.run && task->started < job->task.queued;
		if (before && store_wish_heal(store, wish->id))
			return -1;
	}
	return 0;
}

/* The code, or the fleet, has changed under findings that this run has already judged. */
static int judge_again(struct job *job, struct store *store, bool parsed_again)
{
	finding_rows rows;

	if (store_finding_rows(&rows, &job->arena, store, NULL))
		return -1;
	vec_each(row, &rows) {
		bool own = same(row->repo, job->task.repo);
		struct repository repo;

		if (!row->present || same(row->repo, REPO_UNMATCHED) ||
		    (own ? !parsed_again : row->status == STATUS_REJECTED))
			continue;
		if (store_repo(&repo, &job->arena, store, 0, row->repo))
			return -1;
		if (repo.run == job->task.run)
			job_follow_again(
				job, (struct task){ .stage = own ? STAGE_VALIDATE : STAGE_DEDUPE,
						    .repo = row->repo,
						    .finding = row->id });
	}
	return 0;
}

/* Stands for all that decides how the snapshot is parsed. It is never 0. */
static int64_t parse_mark(struct job *job)
{
	const struct index_options *options = job->code->options;
	const strings *lists[] = { &options->includes, &options->defines, &options->excludes };
	struct buf text = { 0 };

	for (size_t i = 0; i < COUNT(lists); i++)
		buf_printf(&text, "%s\n", strings_join(&job->arena, lists[i], "\t"));
	vec_each(header, &job->code->index->missing)
		buf_printf(&text, "%s\n", header->name);
	buf_puts(&text, options->build_folder ? options->build_folder : "");
	struct digest digest = digest_of(text.at, text.len);
	buf_free(&text);
	return strtoll(arena_strndup(&job->arena, digest.hex, 12), NULL, 16) + 1;
}

static void follow_areas(struct job *job, bool parsed_again)
{
	strings classes = config_classes(&job->arena, job->options->settings);

	vec_each(area, &job->areas) {
		(parsed_again ? job_follow_again : job_follow)(
			job, (struct task){ .stage = STAGE_RECON, .area = area->name });
		for (size_t i = 0; parsed_again && i < classes.len; i++)
			job_follow_again(job, (struct task){ .stage = STAGE_HUNT,
							     .area = area->name,
							     .attack_class = classes.at[i] });
	}
	if (parsed_again)
		job_follow_again(job, (struct task){ .stage = STAGE_GAPFILL });
}

/* Running again redoes the hunts only if the code now parses differently. */
static int commit_repository(struct job *job, struct store *store)
{
	const struct task *task = &job->task;
	const char *name = arena_printf(&job->arena, "parse %s", task->repo);
	const struct index_options *options = job->code->options;
	struct overrides settings = { options->includes, options->defines, options->excludes,
				      options->build_folder };
	int64_t mark = parse_mark(job), before;
	struct tally tally;
	struct run run;

	if (store_run(&run, &job->arena, store, task->run))
		return -1;

	bool joins = task->queued > run.started;
	if (store_counter(&before, store, task->run, name) ||
	    store_counter_add(store, task->run, name, mark - before) ||
	    store_parse_settings_put(store, task->run, task->repo, &settings) ||
	    store_tally(&tally, store, task->run) ||
	    store_areas_put(store, task->run, task->repo, &job->areas) ||
	    (!before && joins && heal_wishes(job, store)))
		return -1;
	follow_areas(job, before && before != mark);
	if (before == mark ||
	    (!before && !((joins || task->fence > 1) && tally.tasks[STAGE_DEDUPE][TASK_DONE])))
		return 0;
	return judge_again(job, store, before);
}

static int recon_commit(struct job *job, struct store *store)
{
	const struct task *task = &job->task;

	if (job->twin)
		return store_carry(store, job->twin, task);
	if (!task->area && (commit_repository(job, store) || job_record_basis(job, store)))
		return -1;
	if (!job->document)
		return 0;
	return store_architecture_put(store, task->run, task->repo, task->area, job->document);
}

const struct stage_ops recon_stage = { recon_run, recon_commit };
