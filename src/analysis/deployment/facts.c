/* Finding deployment files, and what their readers have in common: addresses, users, mounts. */
#include <arpa/inet.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"
#include "spoor/os.h"

enum { FILE_SIZE_LIMIT = 4 << 20 };

/* A file is of a format if its name matches and its text has the mark. */
static const struct format {
	const char *names, *mark;
	int (*read)(struct facts *facts, const char *text);
} formats[] = {
	{ "?(*.)@(Dockerfile|Containerfile)?([.-]!(md|txt|dockerignore))", "from ",
	  facts_from_dockerfile },
	{ "*@(compose|stack)*.y?(a)ml", "services:", facts_from_compose },
	{ "*.y?(a)ml", "apiVersion:", facts_from_kubernetes },
	{ "*.y?(a)ml", "static_resources:", facts_from_envoy },
	{ "*.service?(.in)", "[Service]", facts_from_unit },
	{ "*.socket?(.in)", "[Socket]", facts_from_unit },
	{ "@(*.conf|*.nginx|default)?(.in|.template)", "_pass ", facts_from_nginx },
	{ "*.conf?(.in|.template)", "ProxyPass", facts_from_apache },
	{ "*haproxy*.@(cfg|conf)?(.in|.template)", "bind", facts_from_haproxy },
	{ "Caddyfile?(.*)", "reverse_proxy", facts_from_caddy },
};

static const struct format *format_of(char **text, struct arena *arena,
				      const struct snapshot *snapshot,
				      const struct snapshot_file *file)
{
	*text = NULL;
	if (file->skipped || language_of(file->path) != LANGUAGE_NONE)
		return NULL;
	for (const struct format *format = formats; format < formats + COUNT(formats); format++)
		if (!fnmatch(format->names, path_base(file->path), FNM_EXTMATCH | FNM_CASEFOLD) &&
		    (*text || !snapshot_text(text, arena, snapshot, file->path)) &&
		    strcasestr(*text, format->mark))
			return format;
	return NULL;
}

bool deployment_is_file(const struct snapshot *snapshot, const struct snapshot_file *file)
{
	struct arena arena = { 0 };
	char *text;
	bool is = format_of(&text, &arena, snapshot, file);

	arena_free(&arena);
	return is;
}

/* The facts about one subject are next to each other. */
static void pair_remedies(struct facts *facts)
{
	for (size_t start = 0, end; start < facts->all.len; start = end) {
		struct fact *all = facts->all.at;
		const struct fact *unprivileged = NULL, *firewalled = NULL;

		for (end = start; end < facts->all.len && all[end].file == all[start].file &&
				  all[end].subject == all[start].subject;
		     end++) {
			unprivileged =
				all[end].kind == FACT_UNPRIVILEGED ? &all[end] : unprivileged;
			firewalled = all[end].kind == FACT_FIREWALLED ? &all[end] : firewalled;
		}
		for (size_t i = start; i < end; i++)
			if (all[i].kind == FACT_ROOT)
				all[i].remedy = unprivileged;
			else if (all[i].kind == FACT_PUBLIC || all[i].kind == FACT_ADMIN_PORT)
				all[i].remedy = firewalled;
	}
}

struct facts facts_gather(struct arena *arena, const struct snapshot *snapshot)
{
	struct facts facts = { .arena = arena };

	vec_each(file, &snapshot->files) {
		char *text;
		const struct format *format = format_of(&text, arena, snapshot, file);

		if (!format)
			continue;
		facts.file = arena_strdup(arena, file->path);
		facts.subject = path_base(facts.file);
		facts.doubt = NULL;
		vec_add(arena, &facts.files, facts.file);
		if (file->size > FILE_SIZE_LIMIT
			    ? fail_input("a deployment file of over %d MiB is not read",
					 FILE_SIZE_LIMIT >> 20)
			    : format->read(&facts, text))
			vec_add(arena, &facts.gaps,
				(struct gap){ .file = facts.file,
					      .reason = arena_strdup(arena, error_text()) });
	}
	pair_remedies(&facts);
	return facts;
}

struct fact *facts_add(struct facts *facts, enum fact_kind kind, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *detail = arena_vprintf(facts->arena, format, args);
	va_end(args);
	vec_add(facts->arena, &facts->all,
		(struct fact){ kind, facts->file, facts->subject, line, detail, facts->doubt,
			       NULL });
	return vec_last(&facts->all);
}

static bool is_private_host(const char *host)
{
	unsigned char ip[16];

	if (inet_pton(AF_INET, host, ip) == 1)
		return ip[0] == 127 || ip[0] == 10 || (ip[0] == 172 && (ip[1] & 0xf0) == 16) ||
		       (ip[0] == 192 && ip[1] == 168) || (ip[0] == 169 && ip[1] == 254);
	if (inet_pton(AF_INET6, host, ip) == 1)
		return !memcmp(ip, &in6addr_loopback, sizeof(ip)) || (ip[0] & 0xfe) == 0xfc;
	return same(host, "localhost") || ends_with(host, ".localhost") ||
	       ends_with(host, ".local") || ends_with(host, ".internal");
}

static const char *admin_service(const char *port)
{
	static const struct {
		long port;
		const char *name;
	} services[] = {
		{ 1433, "SQL Server" },
		{ 2375, "the Docker API" },
		{ 2379, "etcd" },
		{ 3306, "MySQL" },
		{ 5005, "the Java debugger" },
		{ 5432, "PostgreSQL" },
		{ 6379, "Redis" },
		{ 9200, "Elasticsearch" },
		{ 9229, "the Node.js debugger" },
		{ 11211, "memcached" },
		{ 27017, "MongoDB" },
	};

	for (size_t i = 0; port && i < COUNT(services); i++)
		if (strtol(port, NULL, 10) == services[i].port)
			return services[i].name;
	return NULL;
}

void facts_listen(struct facts *facts, int line, const char *address, const char *port)
{
	char *host = arena_strdup(facts->arena, address + (*address == '['));
	const char *service = admin_service(port);

	host[strcspn(host, *address == '[' ? "]" : ":")] = '\0';
	if (strpbrk(host, "${%") || (*host == '@' && strchr(host + 1, '@')))
		facts_add(facts, FACT_LISTENS, line, "listens on %s, which is set elsewhere",
			  address);
	else if (*host == '/' || *host == '@' || starts_with(host, "unix") || is_private_host(host))
		facts_add(facts, FACT_INTERNAL, line, "listens only on %s", address);
	else if (service)
		facts_add(facts, FACT_ADMIN_PORT, line, "opens the port of %s to every network",
			  service);
	else
		facts_add(facts, FACT_PUBLIC, line, "listens on %s, open to every network",
			  address);
}

void facts_user(struct facts *facts, int line, const char *user)
{
	const char *name = arena_strndup(facts->arena, user, strcspn(user, ":"));

	if (same(name, "root") || same(name, "0"))
		facts_add(facts, FACT_ROOT, line, "runs as root");
	else
		facts_add(facts, FACT_UNPRIVILEGED, line, "runs as user %s", name);
}

void facts_capability(struct facts *facts, int line, const char *name)
{
	static const char *const like_root[] = { "ALL",	       "SYS_ADMIN",	 "SYS_MODULE",
						 "SYS_PTRACE", "SYS_RAWIO",	 "NET_ADMIN",
						 "BPF",	       "DAC_READ_SEARCH" };

	for (size_t i = 0; name && i < COUNT(like_root); i++)
		if (!strcasecmp(name + (strncasecmp(name, "CAP_", 4) ? 0 : 4), like_root[i]))
			facts_add(facts, FACT_CAPABILITY, line, "is given the capability %s",
				  like_root[i]);
}

void facts_mount(struct facts *facts, int line, const char *host_path)
{
	static const char sensitive[] =
		"@(/|/etc|/root|/proc|/sys|/dev|/boot|/run|/var/run|/var/lib/@(docker|kubelet)|"
		"/*/@(docker|containerd|crio|podman).sock)";
	const char *path = host_path ? path_clean(facts->arena, host_path) : NULL;

	if (path && strlen(path) < 256 && !fnmatch(sensitive, path, FNM_EXTMATCH))
		facts_add(facts, FACT_HOST_MOUNT, line, "mounts the host's %s", path);
}

bool facts_is_true(const char *word)
{
	return word && !fnmatch("@(true|yes|on|1)", word, FNM_EXTMATCH | FNM_CASEFOLD);
}

logical_lines facts_lines(struct arena *arena, const char *text, const char *separators)
{
	char *rest = arena_strdup(arena, text);
	logical_lines lines = { 0 };
	bool continues = false;

	for (int number = 1; rest; number++) {
		char *line = strsep(&rest, "\n"), *end = line;

		while (*end && (*end != '#' || (end > line && !strchr(" \t;", end[-1]))))
			end++;
		while (end > line && strchr(" \t", end[-1]))
			end--;
		bool joined = end > line && end[-1] == '\\';
		end[-joined] = '\0';

		strings words = strings_split(arena, line, separators);
		if (!words.len)
			continue;
		if (continues)
			vec_each(word, &words)
				vec_add(arena, &vec_last(&lines)->words, *word);
		else
			vec_add(arena, &lines, (struct logical_line){ number, words });
		continues = joined;
	}
	return lines;
}
