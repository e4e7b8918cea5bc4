#!/bin/bash
# run.sh FOLDER SECONDS [TARGET...]: fuzz with FOLDER/fuzzer, and print a row for each target.
# To see a fault again: SPOOR_TARGET=NAME SPOOR=FOLDER/spoor FOLDER/fuzzer FILE
set -u
folder=$(realpath "$1")
seconds=$2
shift 2
[ $# -gt 0 ] || { mapfile -t all < <("$folder/fuzzer") && set -- "${all[@]}"; }

TIMEFORMAT='%R %U %S'
failed=0
printf '%-12s %8s %8s %12s  %s\n' target seconds CPU executions result
for target; do
	log=$folder/$target.log
	result=clean
	mkdir -p "$folder/corpus/$target"
	times=$({ time SPOOR_TARGET=$target SPOOR=$folder/spoor CMOCKA_TEST_ABORT=1 "$folder/fuzzer" \
		-max_total_time=$((seconds / $#)) -max_len=8192 -timeout=60 -print_final_stats=1 \
		-artifact_prefix="$folder/$target-" "$folder/corpus/$target" >"$log" 2>&1; } 2>&1) ||
		{ failed=1 && result="FAILED: see $log"; }
	echo "$times $(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" |
		awk -v target="$target" -v result="$result" \
			'{ printf "%-12s %8.0f %8.1f %12d  %s\n", target, $1, $2 + $3, $4, result }'
done
exit $failed
