# Each tests/**/*_test.c is a cmocka program, linked with tests/support. All of them run under
# ASan and UBSan, and those named *_threads_test.c under TSan too. Each tests/**/*_test.py is a
# script that checks spoor against an outside peer, and prints TAP. Every check leaves its TAP
# in a .log file, and tests/tally adds them up.
#
#   make check T=store    only the tests whose path holds "store", under ASan; T may be a list
#   make lint T=src/tui   only format and lint checks, likewise

T ?=
holds = $(strip $(foreach word,$(T),$(findstring $(word),$(1))))
only  = $(foreach path,$(1),$(if $(call holds,$(path))$(if $(T),,all),$(path)))

TEST_SOURCES := $(call find,tests,*.c)
TESTS        := $(call only,$(filter %_test.c,$(TEST_SOURCES)))
PEER_TESTS   := $(call only,$(call find,tests,*_test.py))
SUPPORT      := $(filter tests/support/%,$(TEST_SOURCES))
HARNESS      := $(wildcard src/proof/harness/*.c)
HEADERS      := $(call find,include src tests,*.h) $(wildcard src/proof/harness/*.h)
SCRIPTS      := .ci/run .ci/install .ci/deb tests/tally tests/record $(call find,tests,*.sh)
PYTHON       := $(call find,tests,*.py)
VENV         := build/venv
TEST_LDLIBS   = $(shell pkg-config --libs cmocka vterm) -lutil

# Optimising instrumented code takes far longer than it saves.
SANITIZED_CC ?= clang-19
SANITIZED     = CC='$(SANITIZED_CC)' WERROR=-Werror
ASAN         := B=build/asan $(SANITIZED) CFLAGS='-O0 -gline-tables-only \
                -fsanitize=address,undefined -fno-sanitize-recover=all'
TSAN         := B=build/tsan $(SANITIZED) CFLAGS='-O0 -gline-tables-only -fsanitize=thread'

logs = $(patsubst %,$(1)/%.log,$(basename $(2)))
ASAN_LOGS := $(call logs,build/asan,$(TESTS))
TSAN_LOGS := $(call logs,build/tsan,$(filter %_threads_test.c,$(TESTS)))
# These run a second time, with every store on a throwaway PostgreSQL server.
ON_POSTGRES   = $(filter-out tests/store/open_test.c tests/store/postgres_test.c,\
                $(filter tests/store/% tests/triage/%,$(TESTS)))
ASAN_LOGS += $(patsubst %.c,build/asan/%.postgres.log,$(ON_POSTGRES))
PEER_LOGS := $(call logs,build/peer,$(PEER_TESTS))
LINT_LOGS := $(patsubst %,build/lint/%.log,$(call only,$(SOURCES) $(HARNESS) $(TEST_SOURCES) \
             headers scripts python manual))

.PHONY: test check check-threads lint format

test:
	@.ci/install test
	@$(MAKE) -s -j$(JOBS) WERROR=-Werror all $(LINT_LOGS) $(PEER_LOGS)
	@$(MAKE) -s -j$(JOBS) $(ASAN) $(ASAN_LOGS)
	@$(if $(TSAN_LOGS),$(MAKE) -s -j$(JOBS) $(TSAN) $(TSAN_LOGS))
	@tests/tally $(LINT_LOGS) $(PEER_LOGS) $(ASAN_LOGS) $(TSAN_LOGS)

check:
	@$(MAKE) -s $(ASAN) $(ASAN_LOGS)
	@tests/tally $(ASAN_LOGS)

check-threads:
	@$(MAKE) -s $(TSAN) $(TSAN_LOGS)
	@tests/tally $(TSAN_LOGS)

lint: $(LINT_LOGS)
	@tests/tally $^

format:
	@clang-format-19 -i $(call only,$(SOURCES) $(HARNESS) $(TEST_SOURCES) $(HEADERS))

$(B)/tests/%.o: SOURCE_FLAGS += -Itests -Isrc

$(B)/libsupport.a: $(SUPPORT:%.c=$(B)/%.o)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(B)/tests/%: $(B)/tests/%.o $(B)/libsupport.a $(B)/libspoor.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LDLIBS) $(LDLIBS)

$(B)/tests/%.log: $(B)/tests/% $(B)/spoor FORCE
	@SPOOR=$(abspath $(B)/spoor) tests/record $@ $<

$(B)/tests/%.postgres.log: $(B)/tests/% $(B)/spoor FORCE
	@SPOOR=$(abspath $(B)/spoor) SPOOR_TEST_STORE=postgres tests/record $@ $<

build/peer/%.log: %.py $(B)/spoor $(VENV)/ready FORCE
	@SPOOR=$(abspath $(B)/spoor) SPOOR_PROOF_TIME=0 tests/record $@ $(VENV)/bin/python $<

build/lint/%.c.log: %.c $(B)/data.inc FORCE
	@tests/record $@ sh -c 'clang-format-19 --dry-run -Werror $< && \
		clang-tidy-19 --quiet $< -- $(SOURCE_FLAGS) -Itests -Isrc'

build/lint/headers.log: FORCE
	@tests/record $@ clang-format-19 --dry-run -Werror $(HEADERS)

build/lint/scripts.log: FORCE
	@tests/record $@ shellcheck $(SCRIPTS)

build/lint/python.log: $(VENV)/ready FORCE
	@tests/record $@ sh -c '$(VENV)/bin/ruff check --no-cache --line-length 100 tests && \
		$(VENV)/bin/mypy --strict --cache-dir build/mypy $(filter tests/bench/%,$(PYTHON))'

build/lint/manual.log: FORCE
	@tests/record $@ mandoc -Tlint -Wwarning $(wildcard man/*)

$(VENV)/ready: tests/requirements.txt
	@python3 -m venv $(VENV)
	@$(VENV)/bin/pip install -q -r $<
	@touch $@

-include $(wildcard tests/*/*.mk) $(TEST_SOURCES:%.c=$(B)/%.d)
