/* The readers of each format, on what producers and spreadsheets really write. */
#include <unistd.h>

#include "spoor/intake.h"
#include "support/sample.h"

static struct intake intake;

/* In the text, ' stands for ". */
static int parse(const char *name, const char *text)
{
	char *quoted = arena_strdup(&test_arena, text);

	for (char *c = quoted; (c = strchr(c, '\''));)
		*c = '"';
	return intake_parse(&intake, &test_arena, name, quoted, strlen(quoted), NULL);
}

static const char *brief(size_t index)
{
	require(index < intake.leads.len);

	const struct lead *lead = &intake.leads.at[index];
	const struct claim *claim = &lead->claim;
	return lead->skipped ? lead->skipped
			     : TEXT("%s:%d CWE-%d %s %s", claim->sink.file ? claim->sink.file : "-",
				    claim->sink.line, claim->cwe, severity_name(claim->severity),
				    claim->title);
}

static const char sarif[] =
	"{'version':'2.1.0','runs':[{'tool':{'driver':{'name':'T','globalMessageStrings':"
	"{'g':{'text':'Global {0}'}},'rules':[{'id':'A','messageStrings':{'m':{'text':"
	"'{{{1}}} of [it](2) {9} {'}},'defaultConfiguration':{'level':'error'},'relationships':"
	"[{'target':{'id':'22','toolComponent':{'name':'CWE'}}}]},{'id':'B'}]},"
	"'extensions':[{'name':'pack','rules':[{'id':'X','properties':{'security-severity':9.1,"
	"'tags':['external/cwe/cwe-078']}}]}]},"
	"'invocations':[{'executionSuccessful':true,'ruleConfigurationOverrides':"
	"[{'descriptor':{'index':1},'configuration':{'level':'note'}}]}],"
	"'originalUriBaseIds':{'SRC':{'uri':'src','uriBaseId':'ROOT'},'ROOT':{'uri':'file:///C:/w/'},"
	"'LOOP':{'uriBaseId':'LOOP'}},"
	"'artifacts':[{'location':{'uri':'a%20b+c%2541.c','uriBaseId':'SRC'}}],'results':["
	"{'ruleId':'A/sub','message':{'id':'m','arguments':['x','y']},'locations':[{'physicalLocation':"
	"{'artifactLocation':{'index':0},'region':{'startLine':7}}}]},"
	"{'rule':{'index':0,'toolComponent':{'index':0}},'message':{'text':'a\\u0000b\\ud800'},"
	"'locations':[{'physicalLocation':{'artifactLocation':{'uri':'d.c','uriBaseId':'LOOP'}}}]},"
	"{'ruleIndex':1,'message':{'id':'g','arguments':['z']},'taxa':[{'id':'CWE-415'}]},"
	"{'ruleIndex':-1,'level':'error','message':{'text':'Tabs'},"
	"'suppressions':[{'status':'underReview'}]},"
	"{'kind':'pass'},{'suppressions':[{'kind':'inSource'}]},{'baselineState':'absent'},7]}]}";

TEST(sarif_is_read_through_every_table)
{
	assert_ok(parse("log", sarif));
	assert_string_equal(brief(0), "file:///C:/w/src/a b+c%41.c:7 CWE-22 high {y} of it {9} {");
	assert_string_equal(brief(1), "d.c:0 CWE-78 critical a\ufffdb\ufffd");
	assert_string_equal(brief(2), "-:0 CWE-415 low Global z");
	assert_string_equal(brief(3), "-:0 CWE-710 medium Tabs");
	assert_contains(brief(4), "no flaw");
	assert_contains(brief(5), "suppressed");
	assert_contains(brief(6), "no longer there");
	assert_contains(brief(7), "not an object");
	require(!intake.tool_failed);

	assert_ok(parse("log", "{'runs':[{'results':null}]}"));
	require(intake.tool_failed);
}

TEST(csv_is_the_same_however_it_was_saved)
{
	static const char *const forms[] = {
		"file,line,cwe,severity,title\nsrc/a.c,1204,CWE-787,high,'Café, too long'\n",
		"\ufeffFILE;Line No.;CWE;Severity;Title\r\nsrc/a.c;1.204;787;HIGH;Café, too long\r\n;;;;\r\n",
		"sep=;\nAudit, March\n\nTitle;Path;Line;CWE ID;Risk\nCaf\xe9, too long; src/a.c ;1204,0;cwe-787;7,5",
		"\ttitle\tlocation\tseverity\tcwe\n\tCafé, too long\tsrc/a.c:1204:3\tImportant\t787\n",
	};

	for (size_t i = 0; i < COUNT(forms); i++) {
		assert_ok(parse(i % 2 ? "sheet" : "sheet.CSV", forms[i]));
		assert_int_equal(intake.leads.len, 1);
		assert_string_equal(brief(0), "src/a.c:1204 CWE-787 high Café, too long");
	}
	assert_ok(parse("a.csv", "file,line,title\na.c,12.5,x\nTotal,9,\nb.c,1.2E+1,\n"));
	assert_string_equal(intake.warnings.at[0], "row 2: \"12.5\" is not a line number");
	assert_contains(brief(1), "does not say what is wrong");
	assert_contains(brief(2), "b.c:12 ");
}

static const char letter[] =
	"From: Ana Lima <ana@example.org>\n\n# Heap overflow in `read_tag`\n\n"
	"**Severity:** High (CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H).\n\n"
	"See line 12 of src/tag.c, wire.c line 40 and "
	"https://forge.test/x/blob/main/io.c#L9. The function parse is fine.\n\n"
	"```c\n12 | memcpy(tag, at, len); // here\n```\n";

TEST(a_letter_gives_up_its_clues)
{
	assert_ok(parse("mail.txt", letter));

	const struct lead *lead = intake.leads.at;
	assert_string_equal(brief(0), "-:0 CWE-119 high Heap overflow in `read_tag`");
	assert_string_equal(lead->claim.provenance.tool, "Ana Lima");
	assert_contains(lead->claim.provenance.vector, "/A:H");
	assert_int_equal(lead->places.len, 3);
	assert_int_equal(lead->places.at[0].line, 12);
	assert_int_equal(lead->places.at[1].line, 40);
	assert_int_equal(lead->places.at[2].line, 9);
	require(strings_have(&lead->functions, "read_tag") &&
		strings_have(&lead->functions, "parse"));
	assert_string_equal(lead->quotes.at[0], "memcpy(tag, at, len);");
}

static const char advisories[] =
	"{'vulns':[{'id':'OSV-2020-1','aliases':['CVE-2020-99'],'summary':'Double free',"
	"'severity':[{'score':'CVSS:3.0/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H'}]},"
	"{'id':'X','withdrawn':'2021'},{}]}";

TEST(advisories_go_by_their_cve)
{
	assert_ok(parse("query", advisories));
	assert_string_equal(brief(0), "-:0 CWE-415 critical CVE-2020-99: Double free");
	assert_contains(brief(1), "withdrawn");
	assert_contains(brief(2), "no id");
	assert_ok(parse("scan", "{'results':[{'source':{'path':'/w/go.mod'},'packages':"
				"[{'vulnerabilities':[{'id':'GO-2023-1'}]}]}]}"));
	assert_string_equal(brief(0), "/w/go.mod:0 CWE-1395 medium GO-2023-1");
}

TEST(what_cannot_be_read_is_named)
{
	char *deep = memset(arena_alloc(&test_arena, 100001, 1), '[', 100000);

	assert_fails(parse("a", " \n"), "it is empty");
	assert_fails(parse("a", deep), "nested more than 500 deep");
	assert_fails(parse("a.sarif", "scanning...\n{}"), "not valid JSON at line 1");
	assert_fails(parse("a", "{'version':'1.0.0','runs':[]}"), "it is SARIF 1.0.0");
	assert_fails(parse("a", "{'results':[]}"), "not SARIF, OSV or spoor's own");
	assert_fails(parse("a", "<?xml version='1.0'?>"), "XML");
	assert_fails(parse("a.csv", "PK\3\4"), "save it as CSV");
	assert_fails(parse("a.csv", "who,what\n1,2\n"), "a column named file");
	assert_fails(parse("a.csv", "file,title\na.c,'open\nb.c,x\n"), "row 2 is never closed");
}

static const char *repeated(const char *head, char c, size_t count)
{
	char *text = arena_alloc(&test_arena, strlen(head) + count + 1, 1);

	memset(stpcpy(text, head), c, count);
	return text;
}

TEST(what_is_too_large_is_refused)
{
	const char *path = test_write(test_folder("large"), "a.sarif", "");
	char *results = (char *)repeated("{'runs':[{'results':[", ',', 2 * INTAKE_LEADS_MAX + 5);
	char *at = strchr(results, ',');

	require(!truncate(path, INTAKE_BYTES_MAX + 1));
	assert_fails(intake_read(&intake, &test_arena, path, NULL), "the limit of 256 MiB");
	assert_fails(parse("a.txt", repeated("", 'a', LETTER_BYTES_MAX + 1)), "at most 1 MiB");
	assert_fails(parse("a.json", repeated("[", ',', 20000000)), "more than 20000000 values");
	for (int i = 0; i <= INTAKE_LEADS_MAX; i++, at += 2)
		*at = '0';
	memcpy(at - 1, "]}]}", 5);
	assert_fails(parse("a.sarif", results), "more than 500000 results");
}

RUN_TESTS(CASE(sarif_is_read_through_every_table), CASE(csv_is_the_same_however_it_was_saved),
	  CASE(a_letter_gives_up_its_clues), CASE(advisories_go_by_their_cve),
	  CASE(what_cannot_be_read_is_named), CASE(what_is_too_large_is_refused))
