# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034 # the arrays are for tests/run
# Reads tests/suites/list, whose head explains its columns.

TABLE=$TOP/tests/suites/list
# By BASE/NAME.
declare -A MINUTES=() NEEDS=() COMMANDS=()

# The lines of a table that people edit, less its comments, empty lines and the marks of other editors.
rows() {
	tr '\r' '\n' <"$1" | awk '{ sub(/^\357\273\277/, "") } NF && $1 !~ /^#/'
}

# applies RUN TESTED LEVEL BASES: whether a run on the bases TESTED has such a row on BASE.
applies() {
	local run=$1 tested=$2 first=${2%% *} level=$3 bases=$4

	if [ "$level" = asked ]; then
		level=full
		[[ $run != quick || $BASE != "$MAIN" || -z ${ONLY:-} ]] || level=quick
	fi

	case $bases in
	all) ;;
	once) [ "$BASE" = "$first" ] || return 1 ;;
	across) [[ $BASE = "$first" && $tested != "$first" ]] || return 1 ;;
	shared)
		if [[ $run = release && $level = full && $BASE != "$MAIN" ]]; then
			return 0
		elif [[ $run = "$level" && $run != release && $BASE != "$first" && -z ${ONLY:-} ]]; then
			return 1
		fi
		;;
	*) [ "$BASE" = "$bases" ] || return 1 ;;
	esac

	case $run/$level in
	check/check | quick/check | quick/quick | full/check | full/quick | full/full | release/release) ;;
	*) return 1 ;;
	esac
}

# read_table RUN TESTED: fill the arrays, and set SUITES to their keys, the longest suite first.
read_table() {
	local BASE known name level bases minutes needs command suite

	known=" all once shared across $(bases) "
	# shellcheck disable=SC2319 # the status 2 of the match stands for a bad pattern
	[[ '' =~ ${ONLY:-} ]] || [ $? = 1 ] || die "ONLY is no regular expression: $ONLY"
	while read -r name level bases minutes needs command; do
		[[ $level = @(check|quick|asked|full|release) && $known = *" $bases "* &&
			$minutes =~ ^[0-9]+$ && $needs =~ ^[-,a-z0-9]+$ && -n $command ]] ||
			die "the row '$name' of $TABLE is not NAME LEVEL BASES MIN NEEDS COMMAND" \
				"The head of that file has the values of each column."
		for BASE in $2; do
			suite=$BASE/$name
			if [[ $suite =~ ${ONLY:-} ]] && applies "$1" "$2" "$level" "$bases"; then
				MINUTES[$suite]=$minutes NEEDS[$suite]=${needs#-} COMMANDS[$suite]=$command
			fi
		done
	done < <(rows "$TABLE")

	[ ${#COMMANDS[@]} != 0 ] || die "no suite's name matches '${ONLY:-}'" \
		"See tests/suites/list, which also tells the make target of each suite."
	mapfile -t SUITES < <(for suite in "${!MINUTES[@]}"; do
		echo "${MINUTES[$suite]} $suite"
	done | LC_ALL=C sort -k1,1nr -k2,2r | cut -d' ' -f2)
}
