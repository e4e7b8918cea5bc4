# `make faults` is the long form of tests/faults/faults_test.c, on the ordinary build. SEED picks
# the moments, and ONLY is a pattern such as '*kill*' for some of the tests.

.PHONY: faults awkward

faults: $(B)/tests/faults/faults_test $(B)/tests/faults/preload.so $(B)/spoor
	@SPOOR=$(abspath $(B)/spoor) SPOOR_FAULT_SEED=$(SEED) SPOOR_FAULT_TESTS='$(or $(ONLY),*)' $<

# The long form of awkward_test.c. Each process may have 4 GiB of data and 2 minutes of processor.
awkward: $(B)/tests/faults/awkward_test $(B)/spoor
	@SPOOR=$(abspath $(B)/spoor) SPOOR_AWKWARD=1 prlimit --data=4294967296 --cpu=120 $<

$(B)/tests/faults/faults_test.log: $(B)/tests/faults/preload.so

$(B)/tests/faults/preload.so: tests/faults/preload.c tests/faults/plan.h
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(WERROR) -shared -fPIC -o $@ $<
