AGENT_FILES ?= 100
BENCHMARKS  += bench-agents

.PHONY: bench-agents
bench-agents: $(B)/spoor $(B)/tests/bench/agents
	@$(B)/tests/bench/agents $(B)/spoor $(SCALE) 1 $(AGENT_FILES) 50 1000
