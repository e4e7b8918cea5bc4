/*
 * Repositories named by URL. Each has a bare copy in the cache, which a scan refreshes. The git
 * program fetches if it is installed: it knows the user's credential helpers and ~/.ssh, and unlike
 * libgit2 it can be stopped while a server is silent. A password in the URL is held in memory, and
 * written nowhere.
 */
#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <git2.h>

#include "snapshot.h"
#include "spoor/prune.h"

enum { MESSAGE_LIMIT = 16 << 20, PATIENCE_SECONDS = 120 };

static struct {
	pthread_mutex_t lock;
	struct arena arena;
	struct map logins; /* from a URL without its secret, to the "user:password" that it had */
} secrets = { .lock = PTHREAD_MUTEX_INITIALIZER };

bool remote_is_url(const char *text)
{
	static const char *const schemes[] = { "https://", "http://", "ssh://", "git://",
					       "file://" };
	size_t host_len = strcspn(text, "/:");

	for (size_t i = 0; i < COUNT(schemes); i++)
		if (starts_with(text, schemes[i]))
			return true;
	/* user@host:path, but not helper::address, which would name a program to run */
	return isalnum((unsigned char)*text) && text[host_len] == ':' && text[host_len + 1] &&
	       text[host_len + 1] != ':' && !starts_with(text + host_len, "://");
}

const char *remote_hide_secret(struct arena *arena, const char *url)
{
	const char *scheme_end = strstr(url, "://"), *login = scheme_end ? scheme_end + 3 : url;
	const char *at = scheme_end ? memrchr(login, '@', strcspn(login, "/")) : NULL;

	if (!at)
		return arena_strdup(arena, url);

	/* Over HTTP the user's name is often a token, so it goes too. */
	const char *cut = starts_with(url, "http") ? login : login + strcspn(login, ":@");
	const char *bare =
		arena_printf(arena, "%.*s%s", (int)(cut - url), url, cut == login ? at + 1 : at);

	pthread_mutex_lock(&secrets.lock);
	map_put(&secrets.logins, bare, arena_strndup(&secrets.arena, login, (size_t)(at - login)));
	pthread_mutex_unlock(&secrets.lock);
	return bare;
}

const char *remote_folder(struct arena *arena, const char *url)
{
	return arena_printf(arena, "%s/clones/%.32s.git", home_folder(arena, HOME_CACHE),
			    digest_of(url, strlen(url)).hex);
}

struct fetch {
	struct arena arena;
	const char *url;
	const char *user, *password;
	struct progress *progress;
	int logins_tried;
	bool cancelled;
	/* While git runs: */
	struct process_result result;
	size_t said;
	int64_t heard; /* when it last said more */
	bool silent;
};

static const char *percent_decoded(struct arena *arena, const char *text, size_t len)
{
	struct buf out = { 0 };

	for (const char *at = text; at < text + len; at++) {
		if (*at == '%' && isxdigit((unsigned char)at[1]) &&
		    isxdigit((unsigned char)at[2])) {
			buf_putc(&out, (char)strtol((char[]){ at[1], at[2], 0 }, NULL, 16));
			at += 2;
		} else {
			buf_putc(&out, *at);
		}
	}
	return buf_finish(&out, arena);
}

static void recall_login(struct fetch *fetch)
{
	pthread_mutex_lock(&secrets.lock);
	const char *login = map_get(&secrets.logins, fetch->url);
	pthread_mutex_unlock(&secrets.lock);

	if (!login)
		return;
	const char *colon = strchrnul(login, ':'), *password = colon + (*colon != '\0');
	fetch->user = percent_decoded(&fetch->arena, login, (size_t)(colon - login));
	fetch->password = percent_decoded(&fetch->arena, password, strlen(password));
}

/* Whether libgit2, which may have been redirected, is still talking to the host we named. */
static bool same_origin(const char *url, const char *other)
{
	const char *host = strstr(url, "://");

	return host && !strncmp(url, other, (size_t)(strchrnul(host + 3, '/') - url) + 1);
}

static int give_login(git_credential **out, const char *url, const char *user, unsigned allowed,
		      void *context)
{
	struct fetch *fetch = context;

	if (fetch->logins_tried++)
		return GIT_PASSTHROUGH;
	if ((allowed & GIT_CREDENTIAL_SSH_KEY) && user)
		return git_credential_ssh_key_from_agent(out, user);
	if ((allowed & GIT_CREDENTIAL_USERPASS_PLAINTEXT) && fetch->user &&
	    same_origin(fetch->url, url))
		return git_credential_userpass_plaintext_new(out, fetch->user, fetch->password);
	return GIT_PASSTHROUGH;
}

static int note_progress(const git_indexer_progress *counts UNUSED, void *context)
{
	struct fetch *fetch = context;

	fetch->cancelled = progress_check(fetch->progress);
	return -fetch->cancelled;
}

static int follow_default_branch(git_repository *repository, git_remote *remote)
{
	git_buf branch = { 0 };
	int error = git_remote_default_branch(&branch, remote);

	if (!error)
		error = git_repository_set_head(repository, branch.ptr);
	git_buf_dispose(&branch);
	return error;
}

/* Without url.*.insteadOf, as libgit2 1.5 leaks memory in looking for it. */
static int open_remote(git_remote **out, git_repository *repository, const char *url)
{
	git_remote_create_options options = { .version = GIT_REMOTE_CREATE_OPTIONS_VERSION,
					      .repository = repository,
					      .flags = GIT_REMOTE_CREATE_SKIP_INSTEADOF };

	return git_remote_create_with_opts(out, url, &options);
}

static int fetch_by_library(struct fetch *fetch, const char *folder)
{
	char *specs[] = { (char[]){ "+refs/heads/*:refs/heads/*" },
			  (char[]){ "+refs/tags/*:refs/tags/*" } };
	git_repository *repository = NULL;
	git_remote *remote = NULL;
	git_fetch_options options;
	int status = 0;

	git_library_start();
	git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
	options.prune = GIT_FETCH_PRUNE;
	options.update_fetchhead = 0;
	options.proxy_opts.type = GIT_PROXY_AUTO;
	options.callbacks.credentials = give_login;
	options.callbacks.transfer_progress = note_progress;
	options.callbacks.payload = fetch;
	if ((access(folder, F_OK) ? git_repository_init(&repository, folder, true)
				  : git_repository_open_bare(&repository, folder)) ||
	    open_remote(&remote, repository, fetch->url) ||
	    git_remote_fetch(remote, &(git_strarray){ specs, COUNT(specs) }, &options, NULL) ||
	    follow_default_branch(repository, remote))
		status = fetch->cancelled ? -1 : fail_input("%s", git_library_error());
	git_remote_free(remote);
	git_repository_free(repository);
	return status;
}

/* Git's own variable, which here holds for every transport. */
static long patience_seconds(void)
{
	const char *given = getenv("GIT_HTTP_LOW_SPEED_TIME");
	long seconds = given ? strtol(given, NULL, 10) : 0;

	return seconds > 0 && seconds < INT32_MAX ? seconds : PATIENCE_SECONDS;
}

/* The whole fleet's Recon waits for this snapshot, so a silent server is given up on. */
static bool watch_git(pid_t git UNUSED, void *data)
{
	struct fetch *fetch = data;

	if (fetch->result.errors.len != fetch->said) {
		fetch->said = fetch->result.errors.len;
		fetch->heard = clock_steady();
		progress_say(fetch->progress, "fetching %s", fetch->url);
	}
	return fetch->silent = clock_steady() - fetch->heard > patience_seconds() * 1000;
}

/* What git said, without its account of its progress. */
static const char *complaint_of(struct fetch *fetch)
{
	strings lines = strings_split(&fetch->arena, buf_text(&fetch->result.errors), "\r\n");
	strings kept = { 0 };

	vec_each(line, &lines)
		if (!starts_with(*line, "Cloning into") && !strstr(*line, " objects: ") &&
		    !strstr(*line, " deltas: ") && !starts_with(*line, "remote: Total"))
			vec_add(&fetch->arena, &kept, *line);
	return git_complaint(&fetch->arena, strings_join(&fetch->arena, &kept, "\n"));
}

static int run_git(struct fetch *fetch, const strings *argv, const strings *environment)
{
	fetch->said = 0;
	fetch->heard = clock_steady();

	int status = process_run(&fetch->result, &(struct command){ .argv = argv->at,
								    .environment = environment->at,
								    .folder = "/",
								    .output_limit = MESSAGE_LIMIT,
								    .progress = fetch->progress,
								    .watch = watch_git,
								    .watch_data = fetch });
	if (!status && fetch->silent)
		status = fail_input("the server was silent for %ld s", patience_seconds());
	else if (!status && fetch->result.status)
		status = fail_input("%s", complaint_of(fetch));
	process_result_free(&fetch->result);
	return status;
}

static int fetch_by_program(struct fetch *fetch, const char *folder, bool first)
{
	struct arena *arena = &fetch->arena;
	strings environment = git_environment(arena);
	strings argv = strings_split(arena, "git -c gc.auto=0 -c maintenance.auto=false", " ");

	vec_add(arena, &environment, "GIT_ALLOW_PROTOCOL=https:http:ssh:git:file");
	if (fetch->user) {
		/* By way of the environment, as any user can read a command line. */
		vec_add(arena, &environment, arena_printf(arena, "SPOOR_USER=%s", fetch->user));
		vec_add(arena, &environment, arena_printf(arena, "SPOOR_KEY=%s", fetch->password));
		vec_add(arena, &argv, "-c");
		vec_add(arena, &argv, "credential.helper=");
		vec_add(arena, &argv, "-c");
		vec_add(arena, &argv,
			arena_printf(
				arena,
				"credential.%s.helper=!printf 'username=%%s\\npassword=%%s\\n' "
				"\"$SPOOR_USER\" \"$SPOOR_KEY\" #",
				fetch->url));
	}
	vec_add(arena, &environment, NULL);

	const char *const *rest = first ? (const char *[]){ "clone",	   "--progress", "--bare",
							    "--template=", "--",	 fetch->url,
							    folder,	   NULL }
					: (const char *[]){ "--git-dir",
							    folder,
							    "fetch",
							    "--progress",
							    "--prune",
							    "--update-shallow",
							    "--",
							    fetch->url,
							    "+refs/heads/*:refs/heads/*",
							    "+refs/tags/*:refs/tags/*",
							    NULL };
	do
		vec_add(arena, &argv, *rest);
	while (*rest++);
	return run_git(fetch, &argv, &environment);
}

static int fetch_into(struct fetch *fetch, const char *folder, bool first)
{
	if (program_find(&fetch->arena, "git"))
		return fetch_by_program(fetch, folder, first);
	return fetch_by_library(fetch, folder);
}

/* A full commit id cannot move, so a copy that has it needs no refreshing. */
static bool holds_commit(const char *folder, const char *revision)
{
	struct git *git = NULL;
	const char *commit;
	bool held = revision && !git_open(&git, folder, false) && git &&
		    !git_commit_of(&commit, git, revision) && same(commit, revision);

	git_close(git);
	return held;
}

/* A copy that a killed fetch has left locked or damaged is replaced by a new one. */
static int refresh(struct fetch *fetch, const char *folder)
{
	const char *drafts = arena_printf(&fetch->arena, "%s.drafts", folder);
	/* A name of its own, as the git of a spoor that was killed may still be writing to the
	 * last. */
	const char *draft = arena_printf(&fetch->arena, "%s/%d", drafts, (int)getpid());

	if (!access(folder, F_OK)) {
		if (!fetch_into(fetch, folder, false))
			return 0;
		if (error_kind() == ERROR_CANCELLED || fetch->silent)
			return -1;
	}
	folder_remove(drafts);
	if (folder_make(drafts) || fetch_into(fetch, draft, true) || folder_remove(folder))
		return -1;
	return rename(draft, folder) ? fail_errno("cannot make the folder %s", folder) : 0;
}

int remote_update(const struct repo_spec *spec, struct progress *progress)
{
	struct fetch fetch = { .url = spec->location, .progress = progress };
	const char *folder = remote_folder(&fetch.arena, fetch.url);
	int lock = cache_lock(folder, progress), status = lock < 0 ? -1 : 0;

	recall_login(&fetch);
	cache_touch(folder);
	if (!status && !holds_commit(folder, spec->revision) &&
	    (progress_say(progress, "fetching %s", fetch.url) || refresh(&fetch, folder)))
		status = fail_within("cannot fetch it");
	if (lock >= 0)
		close(lock);
	arena_free(&fetch.arena);
	return status;
}
