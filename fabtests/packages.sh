# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# install_missing PACKAGE...: installs those Debian packages that are not there, and says so.
install_missing() {
	local package missing=() sudo=()
	command -v apt-get >/dev/null || { echo "This needs Debian. Elsewhere, see \"Install\" in README.md." >&2 && exit 1; }
	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
	done
	# The rig needs apt's lists too, to find its kernel.
	[ ${#missing[@]} -gt 0 ] || [ -z "$(apt-cache search --names-only '^linux-image-amd64$')" ] || return 0

	[ "$(id -u)" = 0 ] || sudo=(sudo)
	echo "== Updating apt's lists, and installing: ${missing[*]:-nothing}"
	"${sudo[@]}" apt-get update -qq || echo "Some lists could not be updated; trying with those that are here." >&2
	[ ${#missing[@]} = 0 ] ||
		"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "${missing[@]}" >/dev/null
}
