# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For scripts/fetch: apt's way to Debian's archive, where there is an apt.

has_apt() {
	command -v apt-config >/dev/null
}

# mirror SUITE: the mirror that this machine uses for Debian's archive or its security archive.
mirror() {
	local label=Debian path=debian uri=

	[[ $1 != *-security ]] || label=Debian-Security path=debian-security
	if [ -n "${XREGS_MIRROR:-}" ]; then
		uri=${XREGS_MIRROR%/}/$path
	elif has_apt; then
		# shellcheck disable=SC2016 # apt expands it
		uri=$(apt-get indextargets --format '$(REPO_URI)' "Label: $label" | sed -n '1 { s|/$||; p }') || true
	fi
	echo "${uri:-http://deb.debian.org/$path}"
}

# use_proxy URL: give curl the proxy that apt would take for URL, if its configuration names one.
use_proxy() {
	local proxy

	has_apt || return 0
	# This knows a proxy that is detected, or set for one host.
	proxy=$(/usr/lib/apt/apt-helper auto-detect-proxy "$1" | cut -d"'" -f2) || true
	[ -n "$proxy" ] ||
		eval "$(apt-config shell proxy Acquire::http::Proxy proxy "Acquire::${1%%:*}::Proxy")"
	case $proxy in
	'') ;;
	DIRECT) export no_proxy='*' ;;
	*) export http_proxy=$proxy https_proxy=$proxy ;;
	esac
}

# apt with a state of its own, so that the system's sources stay as they are.
# The user's default release is not among its sources, which apt takes for an error.
private() {
	"$1" -o Dir::Etc::sourcelist="$PWD/apt/sources.list" -o Dir::Etc::sourceparts=- \
		-o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt/cache" \
		-o APT::Architecture="${architecture:-amd64}" -o APT::Architectures="${architecture:-amd64}" \
		-o APT::Default-Release= \
		-o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 "${@:2}"
}

# open_suite deb|deb-src SUITE: make that the one source of the private apt.
open_suite() {
	mkdir -p apt/lists/partial apt/cache/archives/partial
	echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror "$2") $2 main" \
		>apt/sources.list
	private apt-get update --error-on=any
}
