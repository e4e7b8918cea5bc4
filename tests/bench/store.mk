# The store at a fleet's size: the reads behind each screen.

BENCHMARKS  += bench-store
LARGE_STORE := build/bench/large.db
HUGE_STORE  := build/bench/huge.db

.PHONY: bench-store

# It takes a minute, so it is made again only when the format or the generator changes.
$(LARGE_STORE): src/store/schema.c tests/bench/large_store.c | $(B)/tests/bench/large_store
	@mkdir -p $(@D)
	@rm -f $@ $@-wal $@-shm
	@$(B)/tests/bench/large_store $@

$(HUGE_STORE): $(LARGE_STORE) tests/bench/tenfold.py
	@rm -f $@ $@-wal $@-shm
	@python3 tests/bench/tenfold.py $< $@

bench-store: $(B)/tests/bench/store_speed $(LARGE_STORE)
	@$^

# The fleet at full size, and at ten times that.

BENCHMARKS += bench-fleet bench-queue bench-growth bench-workers
# Outside our work tree, or each generated folder would be read as a part of this repository.
SCALE      ?= $(or $(TMPDIR),/tmp)/spoor-scale-$(shell id -u)

.PHONY: bench-fleet bench-queue bench-growth bench-workers

bench-fleet: $(B)/tests/bench/agents $(B)/spoor $(LARGE_STORE)
	@$< $(B)/spoor $(SCALE) 128 3 200 1000 $(LARGE_STORE) python3 tests/bench/keys.py $(B)/spoor

bench-queue: $(B)/tests/bench/queue_speed $(LARGE_STORE)
	@$< $(SCALE) $(LARGE_STORE) $(DATABASE)

bench-growth: $(B)/tests/bench/growth $(B)/spoor $(LARGE_STORE) $(HUGE_STORE)
	@$< $(B)/spoor $(SCALE) $(LARGE_STORE) $(HUGE_STORE)

bench-workers: $(B)/tests/bench/workers $(B)/spoor
	@$< $(B)/spoor $(SCALE) $(FLEET)
