# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# How the lists of cases, check and check-new, state what a probe must do.

tracing=/sys/kernel/tracing

# from_trace PROGRAM: run the program, and print "VALUE...;" for each hit in the kernel's trace.
from_trace() {
	echo >$tracing/trace
	for group in "$tracing"/events/probe_*; do
		echo 1 >"$group/enable"
	done
	"./$1" >probed 2>&1 || echo "the program's status is $?"
	echo 0 >$tracing/events/enable
	sed '/^#/d; s/[^(]*([^)]*) *//; s/[[:alnum:]_]*=//g; s/[{}]//g; s/,/ /g; s/$/;/' $tracing/trace
}

# from_script PROGRAM: the same from perf script, as "EVENT: NAME=VALUE...;".
from_script() {
	perf record -qNB --no-bpf-event -e 'probe_*:*' -o hits.data "./$1" >probed 2>&1 ||
		echo "the program's status is $?"
	perf script -i hits.data -F trace:event,trace | sed 's/[^:]*://; s/ *([^)]*)//; s/$/;/'
}

# outcome PROGRAM PROBE: print "refused: REASON", or any harm and then each hit.
# Three hits that are alike are "VALUE...; x3". The probe is in the file "library", if that is set.
outcome() {
	"./$1" >unprobed 2>&1 || { echo "status $? without a probe"; return; }
	timeout -s KILL 30 perf probe -x "${library:-./$1}" "$2" >said 2>&1
	status=$?
	if [ $status -gt 128 ] && [ $status -lt 160 ]; then
		echo "perf died of signal $((status - 128))"
	elif [ $status != 0 ]; then
		! grep . $tracing/uprobe_events || echo "stayed, although perf"
		echo "refused: $(cat said)"
	else
		$reader "$1" >hits
		diff unprobed probed
		uniq -c hits | sed -E 's/ *([0-9]+) (.*)/\2 x\1/; s/ x1$//'
	fi
	echo >$tracing/uprobe_events
}

# judge READER PROGRAM PROBE PATTERN: the outcome matches PATTERN.
judge() {
	reader=$1
	name="$2: $3${note:+ ($note)}"
	[ "$reader" = from_trace ] || name="$name (perf script)"
	echo "$name" | grep -qE -- "$ONLY_CASES" || return 0
	got=$(outcome "$2" "$3" | tr '\n' ' ')
	# shellcheck disable=SC2254 # it is a pattern
	case ${got% } in
	$4) echo "ok - $name" ;;
	*) printf 'not ok - %s\n#  got: %.300s\n# want: %.300s\n' "$name" "$got" "$4" ;;
	esac
}

# gives PROGRAM PROBE HITS
gives() { judge from_trace "$@"; }
# script_gives PROGRAM PROBE HITS
script_gives() { judge from_script "$@"; }
# refuses PROGRAM PROBE REASON
refuses() { judge from_trace "$1" "$2" "refused: *${3:?a refusal needs its reason}*"; }
