/* Repositories named by URL, also behind a password on a loopback server. */
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/fleet.h"
#include "support/sample.h"

#define BASIC_LOGIN "YW5uOnBhc3NAd29yZA==" /* ann:pass@word */

TEST(urls_are_told_from_paths)
{
	static const char *const cases[][4] = {
		{ "https://host.test/a/lib.git", "https://host.test/a/lib.git", "lib", NULL },
		{ "https://ann:pw@host.test/lib/@v1", "https://host.test/lib/@v1", "@v1", NULL },
		{ "https://token@host.test/a/lib@feature/x", "https://host.test/a/lib", "lib",
		  "feature/x" },
		{ "ssh://git:pw@host.test:22/lib.git@v1", "ssh://git@host.test:22/lib.git", "lib",
		  "v1" },
		{ "git@host.test:lib.git", "git@host.test:lib.git", "lib", NULL },
		{ "git@host.test:a/lib@main@{1}", "git@host.test:a/lib", "lib", "main@{1}" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		struct repo_spec spec;

		assert_ok(repo_spec_parse(&spec, &test_arena, cases[i][0]));
		assert_string_equal(spec.location, cases[i][1]);
		assert_string_equal(spec.name, cases[i][2]);
		require(same(spec.revision, cases[i][3]));
	}
}

TEST(a_clone_is_refreshed_and_kept)
{
	static const char *const hashes[] = { "sha1", "sha256" };

	for (size_t i = 0; i < COUNT(hashes); i++) {
		const char *origin = sample_git("origin", hashes[i]),
			   *url = TEXT("file://%s", origin);
		const char *first = sample_commit(origin, "a.c", "1");
		struct snapshot *snapshot;
		struct repo_spec spec;

		run_git(origin, "branch", "-m", "trunk");
		assert_string_equal(sample_text(sample_take(url), "a.c"), "1");
		sample_commit(origin, "a.c", "2");
		run_git(origin, "tag", "v2");
		assert_string_equal(sample_text(sample_take(url), "a.c"), "2");
		assert_string_equal(sample_text(sample_take(TEXT("%s@v2", url)), "a.c"), "2");

		assert_ok(folder_remove(origin));
		assert_ok(repo_spec_parse(&spec, &test_arena, url));
		assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), NULL),
			     "cannot fetch it");
		assert_string_equal(sample_text(sample_take(TEXT("%s@%s", url, first)), "a.c"),
				    "1");
	}
}

TEST(libgit2_fetches_where_there_is_no_git)
{
	const char *origin = sample_git("origin", "sha1"), *url = TEXT("file://%s", origin);
	const char *path = arena_strdup(&test_arena, getenv("PATH"));

	run_git(origin, "symbolic-ref", "HEAD", "refs/heads/trunk");
	for (int round = 0; round < 2; round++) {
		const char *commit = sample_commit(origin, "a.c", TEXT("%d", round));

		setenv("PATH", origin, true);
		assert_string_equal(sample_take(url)->commit, commit);
		setenv("PATH", path, true);
	}
}

struct server {
	int socket;
	const char *root;
};

/* Git's plain HTTP transport needs no more than files. */
static void answer(const struct server *server, int client)
{
	char request[8192] = "", name[256], path[1024];
	struct buf body = { 0 };
	size_t len = 0;
	ssize_t got;

	while (!strstr(request, "\r\n\r\n") &&
	       (got = read(client, request + len, sizeof(request) - len - 1)) > 0)
		len += (size_t)got;
	if (sscanf(request, "GET %255[^? ]", name) != 1)
		return;
	snprintf(path, sizeof(path), "%s%s", server->root, name);

	int status = !strstr(request, BASIC_LOGIN)     ? 401
		     : file_read(&body, path, 1 << 20) ? 404
						       : 200;
	dprintf(client,
		"HTTP/1.0 %d -\r\nWWW-Authenticate: Basic realm=\"r\"\r\nContent-Length: %zu\r\n\r\n",
		status, body.len);
	write_all(client, body.at, body.len);
	buf_free(&body);
}

static void *serve(void *context)
{
	const struct server *server = context;

	for (int client; (client = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;
	     close(client))
		answer(server, client);
	return NULL;
}

TEST(a_password_is_used_but_never_kept_or_shown)
{
	const char *origin = sample_git("origin", "sha1"), *home = getenv("HOME");
	struct server server = { socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), origin };
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr = { htonl(INADDR_LOOPBACK) } };
	struct snapshot *snapshot;
	struct repo_spec spec;
	struct buf saved = { 0 };
	pthread_t thread;

	sample_commit(origin, "a.c", "private");
	run_git(origin, "update-server-info");
	require(server.socket >= 0 &&
		!bind(server.socket, (struct sockaddr *)&address, sizeof(address)) &&
		!getsockname(server.socket, (struct sockaddr *)&address,
			     &(socklen_t){ sizeof(address) }) &&
		!listen(server.socket, 16) && !pthread_create(&thread, NULL, serve, &server));

	const char *place = TEXT("127.0.0.1:%d", ntohs(address.sin_port));
	assert_ok(
		repo_spec_parse(&spec, &test_arena, TEXT("http://ann:wrong-word@%s/.git", place)));
	assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), NULL),
		     "Authentication failed");
	assert_lacks(error_text(), "wrong-word");

	run_git(home, "config", "--global", "credential.helper", "store");
	snapshot_save(&saved, sample_take(TEXT("http://ann:pass%%40word@%s/.git", place)));
	assert_lacks(buf_finish(&saved, &test_arena), "word");
	assert_int_equal(
		test_run(home, (const char *[]){ "grep", "-rE", "pass(@|%40)word", ".", NULL })
			.status,
		1);

	test_write(home, ".git-credentials", TEXT("http://ann:pass%%40word@%s\n", place));
	assert_string_equal(sample_text(sample_take(TEXT("http://%s/.git/", place)), "a.c"),
			    "private");
	shutdown(server.socket, SHUT_RDWR);
	pthread_join(thread, NULL);
	close(server.socket);
}

/* In place of ssh and a server is a script, which lets in whoever's agent can sign with the key. */
TEST(the_key_of_an_ssh_agent_is_used)
{
	const char *origin = sample_git("origin", "sha1"), *folder = test_folder("ssh");
	const char *url = TEXT("git@host.test:%s", origin), *socket = TEXT("%s/agent", folder);
	const char *script =
		test_write(folder, "ssh",
			   TEXT("ssh-add -T %s/key.pub 2>/dev/null && exec sh -c \"$2\"\n"
				"echo 'Permission denied (publickey).' >&2; exit 255\n",
				folder));
	struct process agent = test_launch((const char *[]){ "ssh-agent", "-Da", socket, NULL });
	struct snapshot *snapshot;
	struct repo_spec spec;

	sample_commit(origin, "a.c", "private");
	require(!test_run(folder, (const char *[]){ "ssh-keygen", "-qt", "ed25519", "-N", "", "-f",
						    "key", NULL })
			 .status);
	require(read(agent.output, &(char){ 0 }, 1) == 1); /* it is listening */
	setenv("SSH_AUTH_SOCK", socket, true);
	setenv("GIT_SSH_COMMAND", TEXT("sh %s", script), true);
	setenv("GIT_SSH_VARIANT", "simple", true);
	assert_ok(repo_spec_parse(&spec, &test_arena, url));
	assert_fails(snapshot_take(&snapshot, &spec, sample_vault(), NULL), "Permission denied");

	require(!test_run(folder, (const char *[]){ "ssh-add", "key", NULL }).status);
	assert_string_equal(sample_text(sample_take(url), "a.c"), "private");
	process_stop(&agent);
}

RUN_TESTS(CASE(the_key_of_an_ssh_agent_is_used), CASE(urls_are_told_from_paths),
	  CASE(a_clone_is_refreshed_and_kept), CASE(libgit2_fetches_where_there_is_no_git),
	  CASE(a_password_is_used_but_never_kept_or_shown))
