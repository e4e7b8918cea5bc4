# `make faults` is the long form of tests/faults/faults_test.c, on the ordinary build. SEED picks
# the moments, and ONLY is a pattern such as '*kill*' for some of the tests.

.PHONY: faults

faults: $(B)/tests/faults/faults_test $(B)/tests/faults/preload.so $(B)/spoor
	@SPOOR=$(abspath $(B)/spoor) SPOOR_FAULT_SEED=$(SEED) SPOOR_FAULT_TESTS='$(or $(ONLY),*)' $<

$(B)/tests/faults/faults_test.log: $(B)/tests/faults/preload.so

$(B)/tests/faults/preload.so: tests/faults/preload.c tests/faults/plan.h
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) -shared -fPIC -o $@ $<
