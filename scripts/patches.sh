# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# From the patch files to commits. A patch's name is TOPIC/SUBJECT, without its number.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

LETTER=00-cover-letter.txt
# If it is not empty, only these paths of the kernel are unpacked and patched.
PART=()

# The full version of the kernel tree DIR, such as 7.3.8.
linux_version() {
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) =/ { printf "%s%s", dot, $3; dot = "." }' "$1/Makefile"
}

tested_version() {
	sed -n 's/^version=//p' "$(base_dir)/base"
}

# The first word of each line of a list that people edit, less its comments.
entries() {
	tr '\r' '\n' <"$1" | awk '{ sub(/^\357\273\277/, ""); sub(/#.*/, "") } NF { print $1 }'
}

# All topics in order, or those in TOPICS and those that their cover letters say they need.
topics() {
	local topic chosen=${TOPICS:-} wanted=' '

	for topic in ${chosen//,/ }; do
		[ -f "$TOP/patches/$topic/$LETTER" ] ||
			die "there is no topic '$topic'" "The topics are: $(entries "$TOP/patches/topics" | xargs)."
		wanted+="$topic $(sed -n 's/^Needs: //p' "$TOP/patches/$topic/$LETTER") "
	done
	for topic in $(entries "$TOP/patches/topics"); do
		[[ -n $chosen && $wanted != *" $topic "* ]] || echo "$topic"
	done
}

patch_names() {
	local chosen topic

	chosen=$(topics)
	for topic in $chosen; do
		if [ "$BASE" = "$MAIN" ]; then
			(cd "$TOP/patches" && printf '%s\n' "$topic"/*.patch) | sed 's|/[0-9]*-|/|; s/\.patch$//'
		else
			entries "$(base_dir)/series" | sed -n "\|^$topic/|p"
		fi
	done
}

# The main base's file for the patch NAME, or nothing.
original_of() {
	local file

	for file in "$TOP/patches/${1%/*}"/[0-9][0-9]-"${1#*/}.patch"; do
		[ ! -f "$file" ] || echo "$file"
	done
}

# Set NAMES and FILES to the patches of BASE, in order.
read_series() {
	local names name file folder

	names=$(patch_names) folder=$(base_dir) FILES=()
	[ -n "$names" ] || die "Linux $BASE has no patch of the topics $TOPICS"
	mapfile -t NAMES <<<"$names"
	for name in "${NAMES[@]}"; do
		file=$folder/${name#*/}.patch
		[ -f "$file" ] || file=$(original_of "$name")
		[ -n "$file" ] || die "$folder/series names $name, which does not exist"
		FILES+=("$file")
	done
	for name in "${!NAMES[@]}"; do
		[ -z "${PART:-}" ] || grep -qE "^(New-file: |--- a/)($(IFS='|' && echo "${PART[*]}"))" "${FILES[name]}" ||
			unset 'NAMES[name]' 'FILES[name]'
	done
	NAMES=("${NAMES[@]}") FILES=("${FILES[@]}")
}

# topic_range LAST TOPIC: its commits, in the series that ends with the commit LAST.
topic_range() {
	patch_names | awk -F/ -v last="$1" -v topic="$2" '
		$1 == topic { end = NR; count++ }
		END { print last "~" NR - end + count ".." last "~" NR - end }'
}

# What git patch-id makes of the edits in the patch FILE. Its new files are shared by all bases.
patch_id() {
	git patch-id --stable <"$1" | grep -o '^[0-9a-f]*' || echo none
}

# The diff of the patch FILE, with its new files written out.
whole_diff() {
	local file

	sed -n '/^diff --git /,$p' "$1"
	sed -n 's/^New-file: //p' "$1" | while read -r file; do
		[ -f "$TOP/$file" ] || die "$1 brings in $file, which is missing"
		git -C "$TOP" -c core.autocrlf=false diff --no-index --no-ext-diff --no-color \
			--src-prefix=a/ --dst-prefix=b/ /dev/null "$file" || true
	done
}

# apply_to_index FILE [OPTION]...
apply_to_index() {
	local paths=("${PART[@]/#/--include=}")

	whole_diff "$1" | git apply --cached --whitespace=nowarn "${paths[@]/%/*}" "${@:2}"
}

# The fixes that the index has already. The last is undone first, as a fix may build on another.
fixes_present() {
	local i

	for ((i = ${#NAMES[@]} - 1; i >= 0; i--)); do
		if [[ ${NAMES[i]} = fixes/* ]] && apply_to_index "${FILES[i]}" --reverse 2>/dev/null; then
			echo "${NAMES[i]}"
		fi
	done
}

# commit_index FILE PARENT: commit the index with the author and message of that patch.
commit_index() {
	local author

	author=$(sed -n '1s/^From: //p' "$1")
	sed '1d; 2s/^Subject: //; /^---$/,$d' "$1" |
		GIT_AUTHOR_NAME=${author% <*} GIT_AUTHOR_EMAIL=${author##* } \
			GIT_COMMITTER_NAME=${author% <*} GIT_COMMITTER_EMAIL=${author##* } \
			git commit-tree --no-gpg-sign -p "$2" "$(git write-tree)"
}

# commit_series REPO PARENT: make a commit a patch, and print the last. This
# touches neither the checkout nor the index.
commit_series() (
	local commit=$2 i present upstream

	read_series
	cd "$1"
	GIT_INDEX_FILE=$(mktemp -u)
	export GIT_INDEX_FILE
	trap 'rm -f "$GIT_INDEX_FILE"' EXIT
	git read-tree "$commit"
	present=$(fixes_present)
	git read-tree "$commit"

	for i in "${!NAMES[@]}"; do
		upstream=$(sed -n "s|^${NAMES[i]}\s\+||p" "$TOP/patches/upstream")
		if grep -qxF "${NAMES[i]}" <<<"$present"; then
			say "Notice: skipping ${NAMES[i]}, which the tree has already."
		elif [ -n "$upstream" ] && ! apply_to_index "${FILES[i]}" --check 2>/dev/null; then
			say "Notice: skipping ${NAMES[i]}. It does not apply, so the tree should have $upstream."
		elif apply_to_index "${FILES[i]}"; then
			commit=$(commit_index "${FILES[i]}" "$commit")
		else
			die "${NAMES[i]} does not apply to Linux $(linux_version .)" \
				"It is made for $(tested_version); docs/development.md tells how to rebase."
		fi
	done
	git rev-parse "$commit"
)

# A hash of the series as this checkout has it.
series_key() (
	read_series
	cd "$TOP"
	{
		cat "${FILES[@]}"
		sed -n 's/^New-file: //p' "${FILES[@]}" | xargs -r stat -c '%n %A' | sed -E 's/ ...(.).*/ \1/'
		sed -n 's/^New-file: //p' "${FILES[@]}" | xargs -r git hash-object --no-filters
	} | key
)
