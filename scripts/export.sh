# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Commits to patch files: the reverse of commit_series.

# shellcheck source=scripts/git.sh
. "$(dirname "${BASH_SOURCE[0]}")/git.sh"

# export_commits REPO LAST OUT: write the commits from "base" to LAST into the
# empty folder OUT, laid out as this project is.
export_commits() (
	local out=$3 patches=$3/patches/$BASE commit subject name file own added=() topic=
	# The user's own settings must not show in a patch.
	local -x GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

	cd "$1"
	mkdir -p "$patches"
	: >"$patches/series"
	for commit in $(git rev-list --reverse "base..$2"); do
		subject=$(git log -1 --format=%s "$commit")
		[[ $subject != @(fixup|squash|amend)!* ]] ||
			die "'$subject' is not folded in" "Run git rebase -i --autosquash base."
		name=$(git log -1 --format=%f "$commit" | tr '[:upper:]' '[:lower:]' | cut -c1-64).patch
		[ ! -e "$patches/$name" ] || die "two commits would both be $name" "Reword one."
		for file in $(git diff-tree -r --name-only "$commit^" "$commit"); do
			[[ " ${added[*]} " != *" $file "* ]] ||
				die "'$subject' edits $file, which an earlier patch brings in" \
					"A new file has one copy. Fold the edit into that patch."
		done

		{
			git log -1 --format='From: %an <%ae>%nSubject: %B' "$commit" | sed '${/^$/d}'
			echo ---
			for file in $(git diff-tree -r --name-only --diff-filter=A "$commit^" "$commit"); do
				[[ " ${MIRRORED[*]} " = *" ${file%%/*} "* ]] ||
					die "'$subject' adds $file" "New files belong under: ${MIRRORED[*]}."
				echo "New-file: $file"
				added+=("$file")
			done
			git diff-tree -p -U2 --diff-filter=a "$commit^" "$commit" | sed -E '/^(diff|index) /d'
		} >"$patches/$name"
		# A new patch joins the topic of the one before it.
		own=$(patch_topics | awk -v name="$name" '$1 == name { print $2 }')
		[ "${own:-$topic}" = "$topic" ] || echo "# topic: $own" >>"$patches/series"
		topic=${own:-$topic}
		echo "$name" >>"$patches/series"
	done
	"$TOP/scripts/share" "$TOP/patches" "$out/patches" "$BASE"
	[ ${#added[@]} = 0 ] || git archive "$2" "${added[@]}" | tar -xm --no-same-owner \
		--no-same-permissions -C "$out"
)
