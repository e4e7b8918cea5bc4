# `make bench` runs every target that a file in this folder adds to BENCHMARKS, one at a time.
# The code and the answers that they need come from outside; docs/benchmarks.md says from where.

CHECKOUTS   ?=
CASES       ?=
JULIET_TOOL ?=
JULIET      ?= $(CHECKOUTS)/juliet-test-suite-c
PROJECTS    ?= zlib cJSON libexpat libpng tcpdump
MILLION     ?= curl libxml2 freetype libarchive
SEED        ?= 1
PER_CWE     ?= 20
ONLY        ?=
SPANS       ?=
PEERS       ?= yes
BENCH_WORK  ?= build/bench

BENCHMARKS   += bench-juliet bench-flaws bench-scans bench-million
BENCH_OPTIONS = --spoor $(B)/spoor --work $(BENCH_WORK) --jobs $(JOBS) \
                $(if $(filter no,$(PEERS)),--no-peers)

# $(call given,VARIABLES) command: says which are missing, and skips the command.
missing = $(strip $(foreach name,$(1),$(if $($(name)),,$(name))))
given   = $(if $(call missing,$(1)),echo "$@ is skipped: it needs $(call missing,$(1))"; exit 0;)

.PHONY: bench bench-juliet bench-flaws bench-scans bench-million

# Only the benchmark of proofs runs them, and it names its own time.
bench-%: export SPOOR_PROOF_TIME = 0

bench:
	@.ci/install bench
	@$(MAKE) -s -j$(JOBS) all
	@failed=; for name in $(BENCHMARKS); do echo "== $$name"; \
		$(MAKE) -s $$name || failed="$$failed $$name"; done; \
	[ -z "$$failed" ] || { echo "These failed:$$failed" >&2; exit 1; }

bench-juliet: $(B)/spoor
	@$(call given,CHECKOUTS JULIET_TOOL) python3 tests/bench/juliet_pairs.py $(BENCH_OPTIONS) \
		$(JULIET_TOOL) $(JULIET) --seed $(SEED) --per-cwe $(PER_CWE)

bench-flaws: $(B)/spoor
	@$(call given,CHECKOUTS CASES) python3 tests/bench/real_flaws.py $(BENCH_OPTIONS) \
		$(CASES) $(CHECKOUTS) --only $(ONLY) --spans $(SPANS)

bench-scans: $(B)/spoor
	@$(call given,CHECKOUTS) python3 tests/bench/whole_scans.py $(BENCH_OPTIONS) \
		--sample 40 $(addprefix $(CHECKOUTS)/,$(PROJECTS))

bench-million: $(B)/spoor
	@$(call given,CHECKOUTS) python3 tests/bench/whole_scans.py $(BENCH_OPTIONS) --together \
		$(addprefix $(CHECKOUTS)/,$(MILLION))
