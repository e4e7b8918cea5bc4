/* Deployment files: exposure, and each claim as LINE VERDICT TITLE. */
#include "deployment_examples.h"
#include "spoor/recon.h"
#include "support/sample.h"

TEST(each_format_gives_exposure_and_claims)
{
	int wrong = 0;

	for (size_t i = 0; i < COUNT(deployment_examples); i++) {
		const struct snapshot *snapshot =
			SAMPLE("app", deployment_examples[i].file, deployment_examples[i].text);
		struct deployment deployment = deployment_read(&test_arena, snapshot);
		struct buf out = { 0 };

		buf_puts(&out, exposure_name(deployment.exposure));
		vec_each(claim, &deployment.claims) {
			require(deployment_owns(claim) &&
				strstr(deployment_examples[i].text, claim->quote));
			buf_printf(
				&out, "; %d %s %s", claim->sink.line,
				status_name(
					deployment_validate(&test_arena, snapshot, claim).verdict),
				claim->title);
		}
		if (!same(out.at, deployment_examples[i].expected) || deployment.files.len != 1 ||
		    deployment.gaps.len ||
		    (deployment.exposure && !deployment.exposure_evidence.len)) {
			print_error("%s\nfor:\n%s\n", out.at, deployment_examples[i].text);
			wrong++;
		}
		buf_free(&out);
	}
	assert_int_equal(wrong, 0);
}

TEST(a_claim_keeps_its_key_and_is_checked_afresh)
{
	const char *image = "FROM debian\nCMD app\n";
	struct deployment before = deployment_read(&test_arena, SAMPLE("app", "Dockerfile", image));
	struct deployment shifted =
		deployment_read(&test_arena, SAMPLE("app", "Dockerfile", TEXT("\n\n%s", image)));
	const struct snapshot *fixed = SAMPLE("app", "Dockerfile", TEXT("%sUSER app\n", image));
	const struct snapshot *composed =
		SAMPLE("app", "Dockerfile", image, "compose.yml", "services: {a: {user: app}}");

	require(before.privileged && !deployment_read(&test_arena, fixed).privileged);
	assert_string_equal(before.claims.at[0].key, shifted.claims.at[0].key);
	assert_int_equal(deployment_validate(&test_arena, fixed, before.claims.at).verdict,
			 STATUS_REJECTED);
	assert_contains(
		deployment_validate(&test_arena, composed, before.claims.at).missing_question,
		"compose.yml");
}

TEST(a_broken_file_is_a_gap_and_keeps_exposure_unknown)
{
	struct deployment deployment =
		deployment_read(&test_arena, SAMPLE("app", "a.yaml", SERVICE, "b.yaml",
						    (SERVICE "spec: [\n"), "other.yaml", "["));

	require(deployment.gaps.len == 1 && same(deployment.gaps.at[0].file, "b.yaml"));
	assert_int_equal(deployment.exposure, EXPOSURE_UNKNOWN);
}

TEST(so_is_one_that_is_too_large)
{
	const char *padded = TEXT("%s#%*s\n", SERVICE, 4 << 20, "");
	struct deployment deployment =
		deployment_read(&test_arena, SAMPLE("app", "a.yaml", padded));

	assert_int_equal(deployment.gaps.len, 1);
	assert_contains(deployment.gaps.at[0].reason, "over 4 MiB");
}

RUN_TESTS(CASE(so_is_one_that_is_too_large), CASE(each_format_gives_exposure_and_claims),
	  CASE(a_claim_keeps_its_key_and_is_checked_afresh),
	  CASE(a_broken_file_is_a_gap_and_keeps_exposure_unknown))
