/* Manifests. Uses are written NAME:LINE, with =VERSION if pinned; what it provides follows a bar.
 */
#include "manifest_examples.h"
#include "spoor/manifest.h"
#include "support/sample.h"

static struct manifests read_of(const struct snapshot *snapshot)
{
	return manifests_read(&test_arena, snapshot);
}

TEST(each_format_gives_its_uses_and_names)
{
	int wrong = 0;

	for (size_t i = 0; i < COUNT(manifest_examples); i++) {
		struct manifests manifests = read_of(
			SAMPLE("app", manifest_examples[i].file, manifest_examples[i].text));
		struct buf out = { 0 };

		vec_each(use, &manifests.uses)
			buf_printf(&out, use->version ? "%s:%d=%s " : "%s:%d ", use->name,
				   use->line, use->version);
		buf_putc(&out, '|');
		vec_each(provision, &manifests.provides)
			if (provision->file)
				buf_printf(&out, " %s", provision->name);
		if (!same(out.at, manifest_examples[i].expected) || manifests.faults.len) {
			print_error("%s gave %s\n", manifest_examples[i].file, out.at);
			wrong++;
		}
		buf_free(&out);
	}
	assert_int_equal(wrong, 0);
}

TEST(a_broken_manifest_is_a_fault_and_the_rest_is_read)
{
	struct manifests manifests =
		read_of(SAMPLE("app", "CMakeLists.txt", "find_package(ZLIB)\nadd_library(x\n",
			       "data.json", "{\"bomFormat\"", "package.json", "{\n,}"));

	assert_int_equal(manifests.uses.len, 1);
	assert_int_equal(manifests.faults.len, 2);
	assert_contains(manifests.faults.at[0].reason, "line 2: add_library( is not closed");
	assert_string_equal(manifests.faults.at[1].file, "package.json");
}

TEST(names_match_across_their_spellings)
{
	static const char *const groups[][8] = {
		{ "zlib", "z", "ZLIB", "libz-sys", "zlib1g-dev", "ZLIB::ZLIB", "libz.so.1",
		  "zlibstatic" },
		{ "libpng", "PNG", "png16" },
		{ "cJSON", "libcjson.a" },
		{ "lz4", "liblz4" },
		{ "lz" },
		{ "libzip" },
		{ "zlib-ng" },
		{ "libsodium", "sodium" },
		{ "wire", "a.test/wire/v2", "org.a:wire" },
	};

	for (size_t a = 0; a < COUNT(groups) * 8; a++) {
		for (size_t b = 0; b < COUNT(groups) * 8; b++) {
			const char *x = groups[a / 8][a % 8], *y = groups[b / 8][b % 8];

			if (x && y && package_names_match(x, y) != (a / 8 == b / 8))
				fail_test("%s and %s", x, y);
		}
	}
}

static const char *pinned(const struct snapshot *consumer, const struct snapshot *library)
{
	struct manifests uses = read_of(consumer), provides = read_of(library);
	const struct use *pin = manifests_pin(&uses, &provides);
	bool used = false;

	vec_each(use, &uses.uses)
		used |= manifests_provide(&provides, use);
	return pin ? pin->version : used ? "unknown" : "unused";
}

TEST(only_a_sure_pin_gives_a_version)
{
	const struct snapshot *zlib = SAMPLE("checkout", "CMakeLists.txt", "project(zlib)"),
			      *go = SAMPLE("errors", "go.mod", "module a.test/errors");
	const char *conan = "[requires]\nzlib/1.2.11\n";
	const char *wrap = "[wrap-file]\nsource_url = https://host.test/zlib-1.3.tar.gz\n";

	assert_string_equal(
		pinned(SAMPLE("a", "conanfile.txt", conan, "Makefile", "L = -lz"), zlib), "1.2.11");
	assert_string_equal(pinned(SAMPLE("a", "conanfile.txt", conan, "a.spdx",
					  "PackageName: zlib\nPackageVersion: 1.3"),
				   zlib),
			    "1.3");
	assert_string_equal(pinned(SAMPLE("a", "conanfile.txt", conan, "b/conanfile.txt",
					  "[requires]\nzlib/1.3"),
				   zlib),
			    "unknown");
	assert_string_equal(
		pinned(SAMPLE("a", "Cargo.toml", "dependencies.libz-sys = '=1.1.4'"), zlib),
		"unknown");
	assert_string_equal(pinned(SAMPLE("a", "subprojects/x.wrap", wrap), zlib), "1.3");
	assert_string_equal(
		pinned(SAMPLE("a", "subprojects/x.wrap", wrap, "Makefile", "L = -lz"), zlib),
		"unknown");
	assert_string_equal(pinned(SAMPLE("a", "go.mod", "require a.test/errors v1.0.0"), go),
			    "v1.0.0");
	assert_string_equal(pinned(SAMPLE("a", "go.mod", "require b.test/errors v1.0.0"), go),
			    "unused");
}

TEST(variables_that_double_stop_growing)
{
	struct buf text = { 0 };

	for (int i = 0; i < 100; i++)
		buf_puts(&text, "set(A x ${A} ${A})\n");
	buf_puts(&text, "find_package(ZLIB)\n");
	assert_int_equal(
		read_of(SAMPLE("a", "CMakeLists.txt", buf_finish(&text, &test_arena))).uses.len, 1);
}

TEST(a_token_in_a_url_is_dropped)
{
	struct manifests manifests =
		read_of(SAMPLE("a", "requirements.txt", "a @ git+https://token@host.test/a"));

	assert_string_equal(manifests.uses.at[0].url, "git+https://host.test/a");
}

RUN_TESTS(CASE(each_format_gives_its_uses_and_names),
	  CASE(a_broken_manifest_is_a_fault_and_the_rest_is_read),
	  CASE(names_match_across_their_spellings), CASE(only_a_sure_pin_gives_a_version),
	  CASE(variables_that_double_stop_growing), CASE(a_token_in_a_url_is_dropped))
