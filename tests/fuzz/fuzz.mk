# `make fuzz` gives each target in turn an equal share of FUZZ_SECONDS under libFuzzer. ONLY names
# some. The corpus stays in build/fuzz for the next time, beside any input that showed a fault.

FUZZ_SECONDS ?= 3600
FUZZ_TARGETS := $(patsubst %,$(B)/tests/fuzz/%.o,fuzz outside repository caches)
# Only the parsers report coverage, so the rest neither steers the search nor slows it.
FUZZED := base/% domain/% repo/% exchange/import/% exchange/tracker/settings mcp/% net/events \
          model/reply model/openai model/anthropic proof/report store/codec store/query \
          graph/ir/% graph/index/% analysis/rules analysis/reuse/memo analysis/deployment/% \
          analysis/names/% tui/term/theme

.PHONY: fuzz

fuzz:
	@$(MAKE) -s $(ASAN) B=build/fuzz build/fuzz/spoor build/fuzz/fuzzer
	@tests/fuzz/run.sh build/fuzz $(FUZZ_SECONDS) $(ONLY)

$(FUZZED:%=build/fuzz/src/%.o): override CFLAGS += -O1 -fsanitize=fuzzer-no-link

$(B)/fuzzer: private override LDFLAGS += -fsanitize=fuzzer
$(B)/fuzzer: $(B)/tests/fuzz/libfuzzer.o
$(B)/tests/fuzz/replay_test: $(B)/tests/fuzz/replay_test.o
$(B)/fuzzer $(B)/tests/fuzz/replay_test: $(FUZZ_TARGETS) $(B)/libsupport.a $(B)/libspoor.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(TEST_LDLIBS) $(LDLIBS)
