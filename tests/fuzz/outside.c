/* Targets for what people, models and other programs hand to spoor. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"
#include "fuzz.h"
#include "model/internal.h"
#include "repo/history.h"
#include "spoor/cvss.h"
#include "spoor/intake.h"
#include "spoor/manifest.h"
#include "spoor/markdown.h"
#include "spoor/mcp.h"
#include "spoor/rules.h"
#include "spoor/text.h"
#include "support/store.h"
#include "tui/term/theme.h"
#include "tui/term/tty.h"

static int label_number(const struct specimen *specimen)
{
	return (int)(strtoul(specimen->label + strcspn(specimen->label, "0123456789"), NULL, 10) %
		     1000);
}

/* Whatever parses must be something that the store can ask. */
static void ask_store(const struct filter *filter)
{
	static struct store *store;
	size_t count;

	vec_each(term, &filter->terms)
		if (term->key == FILTER_VIEW)
			return;
	store = store ? store : test_store();
	assert_ok(store_count(&count, store, filter->subject, filter));
}

/* The label is the subject's number. */
static bool read_filter(const struct specimen *in)
{
	enum filter_subject subject = label_number(in) % (FILTER_CELLS + 1);
	size_t len = strlen(in->text);
	struct filter filter, again;

	require(filter_complete(in->arena, subject, in->text, len / 2).start <= len / 2);
	if (filter_parse(&filter, in->arena, subject, in->text)) {
		require(filter.fault <= len);
		return false;
	}

	const char *spelled = filter_text(in->arena, &filter);
	assert_ok(filter_parse(&again, in->arena, subject, spelled));
	assert_string_equal(filter_text(in->arena, &again), spelled);
	ask_store(&filter);
	return true;
}

/* The label names the dialect, and gives the status of a whole reply or else a size of piece. */
static bool read_reply(const struct specimen *in)
{
	const struct dialect *dialect = *in->label == 'a' ? &dialect_anthropic : &dialect_openai;
	size_t piece = MAX(1, label_number(in));
	bool streamed = piece < 200;
	struct http_response response = { streamed ? 200 : (int)piece, .streamed = streamed };
	struct buf opaque = { 0 };
	struct reply reply;

	reply_init(&reply, dialect, NULL);
	buf_add(&response.body, in->text, in->len);
	for (size_t at = 0; streamed && at < in->len; at += piece)
		assert_ok(
			event_stream_feed(&reply.events, in->text + at, MIN(piece, in->len - at)));
	assert_ok(event_stream_end(&reply.events));
	reply_conclude(&reply, &response);
	dialect->write_opaque(&opaque, &reply);
	require(reply.fault || reply.complete);
	require(reply.cached >= 0 && reply.cache_written >= 0);

	bool understood = !reply.fault;
	reply_free(&reply);
	buf_free(&opaque);
	buf_free(&response.body);
	return understood;
}

static bool read_import(const struct specimen *in)
{
	struct intake intake;

	if (intake_parse(&intake, in->arena, in->label, in->text, in->len, NULL)) {
		assert_int_equal(error_kind(), ERROR_INPUT);
		return false;
	}
	vec_each(lead, &intake.leads) {
		const struct claim *claim = &lead->claim;

		require(claim->severity < SEVERITY_COUNT && claim->sink.line >= 0);
		require(claim->cwe > 0 && claim->attack_class && *claim->title);
		require(lead->skipped || claim->provenance.tool);
	}
	return intake.leads.len;
}

/* The label says whether to take the patch back. */
static bool read_patch(const struct specimen *in)
{
	struct git git = { 0 };
	struct history history = { .git = &git };
	struct edition empty = { .history = &history, .commit = "none" }, *patched;
	const struct edition *edition = edition_with(
		&empty, "src/a.c", "int f(int n)\n{\n\tchar a[4];\n\n\treturn a[n];\n}\n");
	bool applied = !edition_patch(&patched, edition, in->text, *in->label == 'r');

	vec_each(file, &patched->files)
		require(*file->path != '/' && path_clean(in->arena, file->path));
	arena_free(&git.arena);
	return applied;
}

static bool read_config(const struct specimen *in)
{
	struct settings *settings;
	trackers list = { 0 };

	if (settings_load(&settings, specimen_file(in->text, in->len), cli_settings)) {
		assert_int_equal(error_kind(), ERROR_INPUT);
		return false;
	}
	require(settings_number(settings, "scan", "jobs", 0) >= 0);
	settings_list(in->arena, settings, "scan", "define");

	bool understood = !trackers_read(&list, in->arena, settings);
	settings_free(settings);
	return understood;
}

/* Loading is slow and adding takes memory, so they are loaded afresh now and then. */
static bool read_rules(const struct specimen *in)
{
	static struct rules *rules;
	static unsigned inputs;

	if (inputs++ % 1000 == 0) {
		rules_free(rules);
		assert_ok(rules_load(&rules));
	}

	bool understood = !rules_add(rules, "specimen", in->text);
	require(understood || starts_with(error_text(), "specimen:"));
	return understood;
}

static bool read_theme(const struct specimen *in)
{
	static bool linked;
	strings warnings = { 0 };
	struct theme theme;

	if (!linked)
		specimen_link(path_join(in->arena, home_folder(in->arena, HOME_CONFIG),
					"themes/specimen.theme"));
	linked = true;
	specimen_file(in->text, in->len);
	if (theme_load(&theme, &warnings, in->arena, "specimen"))
		return false;
	require(theme_reduce(theme.looks[ROLE_TEXT].ink, 256) < 256);
	return !warnings.len;
}

/* With no program to run, a call ends once its arguments have been checked. */
static void serve(struct buf *answers, const struct specimen *in)
{
	int output = memfd_create("answers", MFD_CLOEXEC), saved = dup(STDOUT_FILENO);

	require(output >= 0 && saved >= 0 && freopen(specimen_file(in->text, in->len), "r", stdin));
	dup2(output, STDOUT_FILENO);

	int status = mcp_serve(&(struct mcp_options){ "/dev/null/absent", .writable = *in->label });
	dup2(saved, STDOUT_FILENO);
	close(saved);
	assert_ok(status);
	assert_ok(
		file_read(answers, arena_printf(in->arena, "/proc/self/fd/%d", output), SIZE_MAX));
	close(output);
}

static bool read_requests(const struct specimen *in)
{
	struct buf answers = { 0 };
	bool understood = false;

	serve(&answers, in);

	strings lines = strings_split(in->arena, buf_finish(&answers, in->arena), "\n");
	vec_each(line, &lines) {
		cJSON *answer;

		assert_ok(json_parse(&answer, *line, strlen(*line)));
		require(!json_get(answer, "result") != !json_get(answer, "error"));
		understood |= json_get(answer, "result") != NULL;
		cJSON_Delete(answer);
	}
	return understood;
}

static void require_safe(const char *text)
{
	uint32_t code;

	for (size_t len; *text; text += len)
		require((len = utf8_decode(&code, text, strnlen(text, 4))) &&
			!char_is_unsafe(code));
}

/* The label goes to the readers of single words, and the rest to the decoder and the escapers. */
static bool read_words(const struct specimen *in)
{
	struct repo_spec spec;
	struct cvss cvss;
	uint32_t key;
	char *text;

	if (!cvss_parse(&cvss, in->label))
		require(cvss_score(&cvss) >= 0 && cvss_score(&cvss) <= 100);
	if (!repo_spec_parse(&spec, in->arena, in->label))
		require(*spec.name && *spec.location);
	if (!tty_key_parse(&key, in->label))
		require(*tty_key_name(in->arena, key));
	require((version_compare(in->label, in->text) < 0) ==
		(version_compare(in->text, in->label) > 0));
	require_safe(text_escaped(in->arena, in->text));
	require_safe(markdown_text(in->arena, in->text));
	require_safe(markdown_code(in->arena, in->text));
	return !text_decode(&text, in->arena, in->text, in->len);
}

const struct target outside_targets[] = {
	{ "filter", read_filter, NULL }, { "reply", read_reply, NULL },
	{ "sarif", read_import, NULL },	 { "osv", read_import, NULL },
	{ "json", read_import, NULL },	 { "csv", read_import, NULL },
	{ "letter", read_import, NULL }, { "patch", read_patch, NULL },
	{ "config", read_config, NULL }, { "rules", read_rules, NULL },
	{ "theme", read_theme, NULL },	 { "mcp", read_requests, NULL },
	{ "words", read_words, NULL },	 { 0 },
};
