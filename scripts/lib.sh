# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for the scripts that source this
# What every script shares: the folders, messages, logs, locks and cache keys.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=$(realpath -m "${XREGS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-xregs}")
JOBS=${JOBS:-$(nproc)}
# The patches are written against this base, and perf is always built from it.
MAIN=7.3
export BASE=${BASE:-$MAIN}
# The folders here that mirror the kernel's.
MIRRORED=(arch include kernel lib tools Documentation)

# The options and variables of our own make are not for the kernel's.
unset MAKEFLAGS MFLAGS MAKELEVEL

say() {
	printf '%s\n' "$*" >&2
}

# die CAUSE [REMEDY...]
die() {
	say "error: $1"
	shift
	[ $# = 0 ] || printf '  %s\n' "$@" >&2
	exit 1
}

bases() {
	echo "$MAIN $(basename -a "$TOP"/backports/*/ | sort -rV | xargs)"
}

# The folder that describes BASE.
base_dir() {
	if [ "$BASE" = "$MAIN" ]; then echo "$TOP/patches"; else echo "$TOP/backports/$BASE"; fi
}

# The bases to test and lint when the user names none. A tarball is of one base.
default_bases() {
	if [ -n "${SOURCE:-}" ]; then echo "$BASE"; else bases; fi
}

[ -f "$(base_dir)/base" ] || die "there is no series for Linux '$BASE'" "The bases are: $(bases)."
mkdir -p "$CACHE/logs" "$CACHE/locks"

# A short hash of standard input, to name a result after its inputs.
key() {
	sha256sum | cut -c1-16
}

# Each checkout of this project has its own.
TEST_LOGS=$CACHE/logs/tests-$(key <<<"$TOP" | cut -c1-6)

# For a sweep. Without SSSE3 the kernel starts no FPU section of its own, whose values no test
# knows. Without FSRM a memcpy() is a loop, which an NMI can split.
SWEEP_CMDLINE=clearcpuid=ssse3,fsrm

# hash_files DIR PATH...: the names, modes and contents of the files in PATH.
hash_files() (
	cd "$1"
	shift
	find "$@" -type f -printf '%p %M\n' | sed -E 's/ ...(.).*/ \1/' | LC_ALL=C sort
	find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0r sha256sum
)

# Hold the lock NAME until this shell ends.
lock() {
	local fd

	exec {fd}>"$CACHE/locks/$1"
	flock -n "$fd" && return
	say "Waiting for another run that holds $1"
	flock "$fd"
}

# step NAME TITLE REMEDY COMMAND...: run COMMAND into a log, showing progress.
step() {
	local log=$CACHE/logs/$1.log title=$2 remedy=$3 start=$SECONDS status

	shift 3
	say "$title (log: $log)"
	# Not "|| status=$?", which would turn errexit off within COMMAND.
	set +e
	(
		set -e
		"$@"
	) </dev/null 2>&1 | tee "$log" | awk 'NR % 50 == 0 { printf "."; fflush() }' >&2
	status=${PIPESTATUS[0]}
	set -e
	if [ "$status" != 0 ]; then
		say
		{ grep -m 4 -E -A2 '(error|Error|undefined reference)[: ]' "$log" || tail -n 20 "$log"; } >&2
		die "$title: failed" "The whole log is $log." "$remedy"
	fi
	say " done in $((SECONDS - start)) s"
}

# publish RESULT FUNCTION: unless the folder RESULT exists, let FUNCTION fill a
# new one. It appears whole or not at all, so an interruption leaves no trace.
publish() {
	if [ ! -d "$1" ]; then
		(
			lock "$(basename "$1")"
			[ ! -d "$1" ] || exit 0
			rm -rf "$1.part"
			mkdir -p "$1.part"
			"$2" "$1.part" >&2
			mv "$1.part" "$1"
		)
	fi
	echo "$1"
}
