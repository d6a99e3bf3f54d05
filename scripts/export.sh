# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Commits to patch files: the reverse of commit_series.

# shellcheck source=scripts/git.sh
. "$(dirname "${BASH_SOURCE[0]}")/git.sh"

# patch_of COMMIT [LINE]: its patch file, with LINE below the message.
patch_of() {
	git log -1 --format='From: %an <%ae>%nSubject: %B' "$1" | sed '${/^$/d}'
	printf '%s\n' --- "${@:2}"
	git diff-tree -r --name-only --diff-filter=A "$1^" "$1" | sed 's/^/New-file: /'
	git diff-tree -p --diff-filter=a "$1^" "$1" | sed '/^index /d'
}

# gives FILE COMMIT: does the patch FILE make the same change, with the same message?
gives() (
	GIT_INDEX_FILE=$(mktemp -u)
	export GIT_INDEX_FILE
	trap 'rm -f "$GIT_INDEX_FILE"' EXIT
	git read-tree "$2^"
	cmp -s <(sed '/^diff --git /,$d; /^Backport-of: /d' "$1") <(patch_of "$2" | sed '/^diff --git /,$d') &&
		git apply --cached --allow-empty --whitespace=nowarn "$1" 2>/dev/null &&
		git diff-index --cached --quiet --diff-filter=d "$2"
)

# backport NAME COMMIT FOLDER: write a copy of the patch, if its original will not do.
backport() {
	local original known copy=$3/${1#*/}.patch

	original=$(original_of "$1") known=$(base_dir)/${1#*/}.patch
	echo "$1" >>"$3/series"
	if [ -z "$original" ]; then
		patch_of "$2" >"$copy"
	elif ! gives "$original" "$2"; then
		# A copy that nobody has touched has not caught up with its original.
		if [ -f "$known" ] && gives "$known" "$2"; then
			patch_of "$2" "$(grep '^Backport-of: ' "$known")" >"$copy"
		else
			patch_of "$2" "Backport-of: $1 $(patch_id "$original")" >"$copy"
		fi
	fi
}

# export_commits REPO LAST OUT: write the commits from "base" to LAST into the
# empty folder OUT, laid out as this project is.
export_commits() (
	local commit subject name known topic='' file added=() seen=' '
	local -A count
	# The user's own settings must not show in a patch.
	local -x GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

	known=$(TOPICS='' patch_names; TOPICS='' BASE=$MAIN patch_names)
	cd "$1"
	for commit in $(git rev-list --reverse "base..$2"); do
		subject=$(git log -1 --format=%s "$commit")
		[[ $subject != @(fixup|squash|amend)!* ]] ||
			die "'$subject' is not folded in" "Run git rebase -i --autosquash base."
		name=$(git log -1 --format=%f "$commit" | tr '[:upper:]' '[:lower:]' | cut -c1-64)
		[[ $seen != *" $name "* ]] || die "two commits would both be $name" "Reword one."
		seen+="$name "
		for file in $(git diff-tree -r --name-only "$commit^" "$commit"); do
			[[ " ${added[*]} " != *" $file "* ]] ||
				die "'$subject' edits $file, which an earlier patch brings in" \
					"A new file has one copy. Fold the edit into that patch."
		done
		for file in $(git diff-tree -r --name-only --diff-filter=A "$commit^" "$commit"); do
			[[ " ${MIRRORED[*]} " = *" ${file%%/*} "* ]] ||
				die "'$subject' adds $file" "New files belong under: ${MIRRORED[*]}."
			added+=("$file")
		done

		# A new patch joins the topic of the one before it.
		topic=$(awk -F/ -v name="$name" -v topic="${topic:-${known%%/*}}" \
			'$2 == name { topic = $1; exit } END { print topic }' <<<"$known")
		if [ "$BASE" = "$MAIN" ]; then
			count[$topic]=$((${count[$topic]:-0} + 1))
			mkdir -p "$3/patches/$topic"
			patch_of "$commit" >"$3/patches/$topic/$(printf %02d "${count[$topic]}")-$name.patch"
		else
			mkdir -p "$3/backports/$BASE"
			backport "$topic/$name" "$commit" "$3/backports/$BASE"
		fi
	done
	[ ${#added[@]} = 0 ] || git archive "$2" "${added[@]}" | tar -xm --no-same-owner \
		--no-same-permissions -C "$3"
)
