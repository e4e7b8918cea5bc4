/*
 * Whatever breaks during an audit, the same commands given again end with the findings, decisions
 * and tickets of an unbroken one; and until then, nothing says that the scan is complete.
 * `make test` tries a few seeded moments of each fault, and `make faults` tries many, or all.
 */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan.h"
#include "support/command.h"
#include "support/fleet.h"
#include "support/postgres.h"
#include "support/sample.h"
#include "support/scan.h"
#include "support/tracker.h"

#define APP_MAKEFILE "LDLIBS = -llib\n"

enum { KILLS_PER_AUDIT = 5 };

/* What is scanned, and how an unbroken audit of it went. */
struct fleet {
	const char *config, *outcome;
	findings confirmed;
	int tasks;
	int64_t took;
};

/* One audit, from nothing. */
struct audit {
	struct fleet *fleet;
	const char *folder; /* holds the cache, and the store if that is a file */
	const char *store, *config;
	strings wrapper; /* goes before spoor in each command */
	struct mock *tracker;
	strings decided; /* the reasons of the decisions that spoor said it had recorded */
};

static bool at_length;
static uint64_t seed = 1;

static struct audit begin(struct fleet *fleet, const char *store)
{
	struct audit audit = { fleet, test_folder("audit"), .tracker = mock_start(MOCK_GITHUB) };

	audit.store = store ? store : TEXT("%s/state/store", audit.folder);
	audit.config = test_write(test_folder("config"), "config",
				  TEXT("%s%s", fleet->config, mock_config(audit.tracker)));
	setenv("XDG_CACHE_HOME", TEXT("%s/cache", audit.folder), 1);
	return audit;
}

static const char *const *command_of(const struct audit *audit, const char *words)
{
	strings argv = { 0 }, rest = strings_split(&test_arena, words, " ");

	vec_each(word, &audit->wrapper)
		vec_add(&test_arena, &argv, *word);
	vec_add(&test_arena, &argv, test_spoor());
	vec_each(word, &rest)
		vec_add(&test_arena, &argv, *word);
	vec_add(&test_arena, &argv, TEXT("--db=%s", audit->store));
	vec_add(&test_arena, &argv, TEXT("--config=%s", audit->config));
	vec_add(&test_arena, &argv, NULL);
	return argv.at;
}

static void succeed(const struct audit *audit, const char *words)
{
	struct ran ran = test_run(NULL, command_of(audit, words));

	if (ran.status)
		fail_test("spoor %s ended with %d:\n%s", words, ran.status, ran.errors);
}

static struct store *open_store(const struct audit *audit)
{
	struct store *store;

	assert_ok(store_open(&store, audit->store, STORE_EXISTING));
	return store;
}

static const char *outcome_of(const struct audit *audit, struct store *store)
{
	struct buf text = { 0 };
	strings open = { 0 };
	cells all;

	buf_puts(&text, fleet_outcome(store));
	assert_ok(store_cells(&all, &test_arena, store, NULL, NULL));
	vec_each(cell, &all)
		vec_each(gap, &cell->gaps)
			buf_printf(&text, "gap: %s %s\n", gap->file, gap->reason);
	vec_each(issue, &mock_state(audit->tracker)->issues)
		if (!issue->closed)
			vec_add(&test_arena, &open, issue->title);
	strings_sort(&open);
	buf_printf(&text, "tickets:\n%s", strings_join(&test_arena, &open, "\n"));
	return buf_finish(&text, &test_arena);
}

static bool has_event(const struct audit *audit, struct store *store, const char *why)
{
	events history;

	vec_each(finding, &audit->fleet->confirmed) {
		assert_ok(store_events(&history, &test_arena, store, finding->id));
		vec_each(event, &history)
			if (same(event->why, why))
				return true;
	}
	return false;
}

static void end(struct audit *audit)
{
	struct store *store = open_store(audit);
	size_t ever = 0;

	assert_ok(store_check(store, NULL));
	assert_string_equal(outcome_of(audit, store), audit->fleet->outcome);
	vec_each(why, &audit->decided)
		require(has_event(audit, store, *why));
	/* One that was closed again counts too. */
	assert_ok(store_count(&ever, store, FILTER_FINDINGS, NULL));
	require(mock_state(audit->tracker)->issues.len <= ever);
	store_close(store);
	mock_stop(audit->tracker);
	assert_ok(folder_remove(audit->folder));
}

static struct fleet *learn(struct fleet *fleet)
{
	struct audit audit = begin(fleet, NULL);
	int64_t began = clock_steady();
	findings all;

	succeed(&audit, "scan");
	fleet->took = clock_steady() - began;

	struct store *store = open_store(&audit);
	fleet->outcome = outcome_of(&audit, store);
	fleet->tasks = fleet_done(store);
	assert_ok(store_findings(&all, &test_arena, store, NULL));
	vec_each(finding, &all)
		if (finding_status(finding) == STATUS_CONFIRMED)
			vec_add(&test_arena, &fleet->confirmed, *finding);
	require(fleet->confirmed.len >= 2 && mock_state(audit.tracker)->issues.len >= 2);
	store_close(store);
	end(&audit);
	return fleet;
}

/* It goes through all eight stages in few tasks, and has a header that only a link leads to. */
static struct fleet *small_fleet(void)
{
	static struct fleet fleet;

	if (fleet.outcome)
		return &fleet;

	const char *lib = REPO(
		"lib", "size.h",
		"#define SIZE 8\nvoid *memcpy(void *, const void *, unsigned long);\n", "lib.c",
		"#include \"link.h\"\n"
		"void name(char *from, int n) { char to[SIZE]; memcpy(to, from, n); }\n"
		"void tag(char *from, int n) { char to[SIZE]; memcpy(to, from, n); }\n");
	const char *app = REPO(
		"app", "Makefile", APP_MAKEFILE, "main.c",
		"long recv(int, void *, unsigned long, int);\nvoid name(char *, int);\n"
		"int main(void) { char a[99]; name(a, recv(0, a, 99, 0)); recv(0, a, 200, 0); }\n");
	require(!symlink("size.h", TEXT("%s/link.h", lib)));
	fleet.config =
		TEXT("[scan]\nclasses = oob-write\n[repo lib]\npath = %s\n[repo app]\npath = %s\n",
		     lib, app);
	return learn(&fleet);
}

static struct fleet *usual_fleet(void)
{
	static const char *const paths[] = { FLEET };
	static struct fleet fleet = { .config = "" };
	char here[PATH_MAX];

	if (!at_length)
		return small_fleet();
	if (fleet.outcome)
		return &fleet;
	require(getcwd(here, sizeof(here)));
	for (size_t i = 0; i < COUNT(paths); i++)
		fleet.config = TEXT("%s[repo %s]\npath = %s/%s\n", fleet.config,
				    path_base(paths[i]), here, paths[i]);
	return learn(&fleet);
}

/* It agrees with the engine, so the outcome stays the same. Gives the command. */
static const char *decision(const struct audit *audit, const char *why)
{
	const findings *confirmed = &audit->fleet->confirmed;

	return TEXT("overrule %s confirm --reason %s",
		    confirmed->at[audit->decided.len % confirmed->len].id, why);
}

/* The scan may not have come to that finding yet. */
static void decide(struct audit *audit)
{
	const char *why = TEXT("decision-%zu", audit->decided.len);

	if (audit->decided.len < audit->fleet->confirmed.len &&
	    !test_run(NULL, command_of(audit, decision(audit, why))).status)
		vec_add(&test_arena, &audit->decided, why);
}

/* After a break, the store is not there, or says that it is incomplete, or has every finding. */
static void check_honest(const struct audit *audit)
{
	struct audit plain = *audit;

	plain.wrapper.len = 0;

	struct ran ran = test_run(NULL, command_of(&plain, "status --json"));
	if (ran.status || !json_flag(command_parse(ran.output), "complete"))
		return;

	struct store *store = open_store(audit);
	assert_contains(audit->fleet->outcome, fleet_outcome(store));
	store_close(store);
}

static void check_error(struct ran ran)
{
	static const char *const causes[] = { "No space left", "disk is full", "is the disk full",
					      "Input/output error", "disk I/O error" };

	for (size_t i = 0; i < COUNT(causes); i++)
		if (ran.status == 3 && strstr(ran.errors, causes[i]))
			return;
	fail_test("status %d, and no clear cause in:\n%s", ran.status, ran.errors);
}

TEST(kills_at_random_moments)
{
	struct fleet *fleet = usual_fleet();
	int kills = 0, audits = 0, decisions = 0;

	for (; kills < (at_length ? 200 : 3); audits++) {
		struct audit audit = begin(fleet, NULL);

		for (int i = 0; i < KILLS_PER_AUDIT; i++) {
			struct process scan = test_launch(command_of(&audit, "scan"));

			poll(NULL, 0, (int)test_random(&seed, (uint32_t)fleet->took / 2 + 1));
			if (process_stop(&scan) != 128 + SIGKILL)
				break;
			kills++;
			check_honest(&audit);
			decide(&audit);
		}
		succeed(&audit, "scan");
		decisions += (int)audit.decided.len;
		end(&audit);
	}
	print_message("# %d kills in %d audits, with %d decisions\n", kills, audits, decisions);
}

static struct fault_plan *preload(struct audit *audit, struct fault_plan wanted)
{
	const char *path = TEXT("%s.plan", audit->folder);
	const char *build = path_folder(&test_arena, test_spoor());

	assert_ok(file_write(path, &wanted, sizeof(wanted)));

	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct fault_plan *plan =
		mmap(NULL, sizeof(*plan), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	require(plan != MAP_FAILED && !close(fd));
	vec_add(&test_arena, &audit->wrapper, "env");
	vec_add(&test_arena, &audit->wrapper, TEXT("LD_PRELOAD=%s/tests/faults/preload.so", build));
	vec_add(&test_arena, &audit->wrapper, TEXT("FAULT_PLAN=%s", path));
	vec_add(&test_arena, &audit->wrapper, TEXT("FAULT_FOLDER=%s/", audit->folder));
	return plan;
}

/* Says whether it went through the first time. */
static bool persist(const struct audit *audit, struct fault_plan *plan, const char *words)
{
	struct ran ran = test_run(NULL, command_of(audit, words));

	plan->full = false;
	if (!ran.status)
		return true;
	print_message("#   at %s, spoor %s ended with %d\n", plan->struck, words, ran.status);
	if (plan->kind == FAULT_KILL)
		assert_int_equal(ran.status, 128 + SIGKILL);
	else
		check_error(ran);
	check_honest(audit);
	return false;
}

/* A scan, a decision, and the ticket's update. Gives the number of steps that they took. */
static int break_step(enum fault_kind kind, int step)
{
	struct audit audit = begin(small_fleet(), NULL);
	struct fault_plan *plan = preload(&audit, (struct fault_plan){ kind, .strike_at = step });
	const char *why = "decision";

	if (!persist(&audit, plan, "scan --jobs 1"))
		succeed(&audit, "scan");
	/* One that failed may have been recorded even so, and is then refused as no change. */
	if (!persist(&audit, plan, decision(&audit, why)))
		test_run(NULL, command_of(&audit, decision(&audit, why)));
	vec_add(&test_arena, &audit.decided, why);
	if (!persist(&audit, plan, "deliver"))
		succeed(&audit, "deliver");

	int count = plan->steps;
	munmap(plan, sizeof(*plan));
	end(&audit);
	return count;
}

static void break_each_step(enum fault_kind kind)
{
	static int count;

	count = count ? count : break_step(kind, 0);
	require(count > 50);

	int stride = at_length ? 1 : count / 2;
	for (int step = 1 + (int)test_random(&seed, stride); step <= count; step += stride)
		break_step(kind, step);
	print_message("# one in %d of %d steps\n", stride, count);
}

TEST(a_failed_write_at_each_step)
{
	break_each_step(FAULT_FAILED_WRITE);
}

/* The library's findings are then ready to trace before anything is known to use it. */
TEST(a_failed_write_that_delays_a_consumer)
{
	struct audit audit = begin(small_fleet(), NULL);
	struct fault_plan *plan =
		preload(&audit, (struct fault_plan){ FAULT_FAILED_WRITE, .strike_at = 1 });
	const char *makefile = test_write(test_folder("copy"), "Makefile", APP_MAKEFILE);

	snprintf(plan->within, sizeof(plan->within), "%s",
		 run_git(NULL, "hash-object", makefile) + 2);
	succeed(&audit, "scan --jobs 1");
	require(*plan->struck);
	munmap(plan, sizeof(*plan));
	end(&audit);
}

TEST(a_disk_that_fills_at_each_step)
{
	break_each_step(FAULT_FULL_DISK);
}

TEST(a_kill_at_each_step)
{
	break_each_step(FAULT_KILL);
}

/* The audit's folder is a small file system, whose contents are moved to a large one afterwards. */
static struct ran scan_within(struct audit audit, int kilobytes)
{
	const char *large = test_folder("large");

	audit.wrapper = strings_split(
		&test_arena,
		TEXT("bwrap|--dev-bind|/|/|--size|%d|--tmpfs|%s|--setenv|TMPDIR|%s|sh|-c|"
		     "\"$@\"; status=$?; cp -a %s/. %s; exit $status|sh",
		     kilobytes << 10, audit.folder, audit.folder, audit.folder, large),
		"|");

	struct ran ran = test_run(NULL, command_of(&audit, "scan"));
	require(!rename(large, audit.folder));
	return ran;
}

TEST(a_real_disk_that_is_too_small)
{
	int too_small = 0;

	for (int kilobytes = at_length ? 4 : 700;; kilobytes += 4 + kilobytes / 5) {
		struct audit audit = begin(usual_fleet(), NULL);
		struct ran ran = scan_within(audit, kilobytes);

		if (ran.status) {
			check_error(ran);
			check_honest(&audit);
			succeed(&audit, "scan");
			too_small++;
		}
		end(&audit);
		if (!ran.status || !at_length)
			break;
	}
	require(too_small);
	print_message("# %d disks were too small\n", too_small);
}

static strings files_at(const char *pattern)
{
	strings paths = { 0 };
	glob_t found;

	if (!glob(pattern, 0, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			vec_add(&test_arena, &paths, arena_strdup(&test_arena, found.gl_pathv[i]));
	globfree(&found);
	return paths;
}

enum damage { DAMAGE_CUT, DAMAGE_FLIP, DAMAGE_SWAP, DAMAGE_COUNT };

/* In place, so that a file with two names is damaged under both. */
static void damage_all(const char *pattern, int round)
{
	strings paths = files_at(pattern);
	struct buf other = { 0 };

	require(paths.len >= 2);
	assert_ok(file_read(&other, *vec_last(&paths), SIZE_MAX));
	vec_each(path, &paths) {
		enum damage damage = (round + (path - paths.at)) % DAMAGE_COUNT;
		int fd = open(*path, O_RDWR | O_CLOEXEC);
		struct buf bytes = { 0 };

		assert_ok(file_read(&bytes, *path, SIZE_MAX));

		uint32_t place = test_random(&seed, (uint32_t)bytes.len + 1);
		if (damage == DAMAGE_FLIP)
			bytes.at[place / 2] ^= 0x20;
		else if (damage == DAMAGE_CUT)
			buf_truncate(&bytes, place);

		const struct buf *now = damage == DAMAGE_SWAP ? &other : &bytes;
		require(!write_all(fd, now->at, now->len) && !ftruncate(fd, (off_t)now->len));
		close(fd);
		buf_free(&bytes);
	}
	buf_free(&other);
}

TEST(a_corrupt_cache_is_rebuilt)
{
	struct audit audit = begin(small_fleet(), NULL);

	succeed(&audit, "scan");
	for (int round = 0; round < (at_length ? 30 : 1); round++) {
		damage_all(TEXT("%s/cache/spoor/units/*/*", audit.folder), round);
		damage_all(TEXT("%s/cache/spoor/results/*", audit.folder), round);
		damage_all(TEXT("%s/cache/spoor/snapshots/*/*.[ch]", audit.folder), round);
		/* A new store, as the old one would stand on its last run. It has the same vault.
		 */
		strings stores = files_at(TEXT("%s*", audit.store));
		vec_each(path, &stores)
			unlink(*path);
		succeed(&audit, "scan");

		struct store *store = open_store(&audit);
		assert_string_equal(outcome_of(&audit, store), audit.fleet->outcome);
		store_close(store);
	}
	end(&audit);
}

/* A child of the scan that has begun to serve, which it does on a second thread; or 0. */
static pid_t parser_of(const struct process *scan)
{
	glob_t lists;
	pid_t found = 0;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/*/children", scan->pid);
	for (size_t i = glob(path, 0, NULL, &lists) ? SIZE_MAX : 0; i < lists.gl_pathc; i++) {
		struct buf list = { 0 };
		struct stat threads;
		pid_t child = file_read(&list, lists.gl_pathv[i], BUFSIZ)
				      ? 0
				      : (pid_t)strtol(buf_text(&list), NULL, 10);

		snprintf(path, sizeof(path), "/proc/%d/task", child);
		if (child && !stat(path, &threads) && threads.st_nlink > 3)
			found = child;
		buf_free(&list);
	}
	globfree(&lists);
	return found;
}

static bool has_ended(const struct process *child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

TEST(a_parser_that_crashes_or_is_killed)
{
	struct fleet *fleet = usual_fleet();
	int crashes = 0;

	while (crashes < (at_length ? 20 : 1)) {
		struct audit audit = begin(fleet, NULL);
		struct process scan = test_launch(command_of(&audit, "scan"));
		pid_t parser;

		while (!(parser = parser_of(&scan)) && !has_ended(&scan))
			poll(NULL, 0, 1);
		/* Which is what lets `nice` reach it. It may have ended by now. */
		require(!parser || getsid(parser) != parser);
		if (parser && !kill(parser, crashes % 2 ? SIGKILL : SIGSEGV))
			crashes++;
		test_join(&scan);
		end(&audit);
	}
}

/* A scan on PostgreSQL, frozen at a random task, and a decision made meanwhile if one can be. */
static struct process freeze(struct audit *audit)
{
	struct store *store;

	assert_ok(store_open(&store, audit->store, STORE_CREATE));

	struct process scan = test_launch(command_of(audit, "scan --jobs 2"));
	fleet_await(store, 1 + (int)test_random(&seed, audit->fleet->tasks - 2));
	kill(scan.pid, SIGSTOP);
	store_close(store);
	return scan;
}

/*
 * Says whether the scan went on to its end. A connection that breaks while it opens the store, or
 * after its last task, ends the command with an error instead.
 */
static bool thaw(struct process *scan)
{
	kill(scan->pid, SIGCONT);

	struct ran ran = test_finish(scan);
	if (ran.status)
		assert_contains(ran.errors, "the store postgres://");
	return !ran.status;
}

static void ride_out(bool (*round)(struct audit *audit, int number))
{
	int wanted = at_length ? 10 : 1, rounds = 0;

	for (int ridden = 0; ridden < wanted; rounds++) {
		struct audit audit = begin(usual_fleet(), test_database());

		require(rounds < wanted + 3);
		if (round(&audit, rounds))
			ridden++;
		else
			succeed(&audit, "scan");
		end(&audit);
	}
	print_message("# the scan went on by itself in %d of %d\n", wanted, rounds);
}

static bool restart(struct audit *audit, int number UNUSED)
{
	struct process scan = freeze(audit);

	test_postgres_restart();
	decide(audit);
	test_postgres_restart();
	return thaw(&scan);
}

TEST(a_restart_of_the_database)
{
	ride_out(restart);
}

/* What the server and the clock would do in half a minute. */
static void hasten(const struct audit *audit)
{
	test_psql(audit->store, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
				" WHERE datname = current_database() AND pid <> pg_backend_pid()"
				" AND state <> 'idle'");
	test_psql(audit->store, "UPDATE spoor.owners SET expires = 0");
	test_psql(audit->store, "UPDATE spoor.runs SET kept_until = 0");
}

static bool outlast_lease(struct audit *audit, int number)
{
	const char *queue =
		"SELECT count(*) || ' ' || sum(fence) || ' ' || max(ended) FROM spoor.tasks";
	struct process scan = freeze(audit);

	if (number < 8)
		hasten(audit);
	decide(audit);

	const char *left = test_psql(audit->store, "SELECT sum(pending) FROM spoor.task_counts");
	succeed(audit, "worker --until-idle");
	/* A worker that has found tasks to do has taken the run over, and concluded it. */
	if (number < 8 && !same(left, "0"))
		assert_string_equal(
			test_psql(audit->store, "SELECT min(ended) > 0 FROM spoor.runs"), "t");

	const char *before = test_psql(audit->store, queue);
	bool went_on = thaw(&scan);
	assert_string_equal(test_psql(audit->store, queue), before);
	return went_on;
}

TEST(a_process_frozen_past_its_lease)
{
	ride_out(outlast_lease);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(kills_at_random_moments),
		CASE(a_failed_write_at_each_step),
		CASE(a_failed_write_that_delays_a_consumer),
		CASE(a_disk_that_fills_at_each_step),
		CASE(a_kill_at_each_step),
		CASE(a_real_disk_that_is_too_small),
		CASE(a_corrupt_cache_is_rebuilt),
		CASE(a_parser_that_crashes_or_is_killed),
		CASE(a_restart_of_the_database),
		CASE(a_process_frozen_past_its_lease),
	};
	const char *given = getenv("SPOOR_FAULT_SEED");

	if ((at_length = given)) {
		seed = strtoull(given, NULL, 10);
		cmocka_set_test_filter(getenv("SPOOR_FAULT_TESTS"));
	}
	return cmocka_run_group_tests(tests, test_begin, test_end);
}
