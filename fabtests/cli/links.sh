# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# every link of the manual leads to a file, a heading or a man page, in the checkout and in the installed copy

# shellcheck disable=SC2016 # the backquotes are Markdown's
without_code() { sed '/^```/,/^```/d' "$1"; }

# anchors PAGE: those that GitHub makes of its headings.
anchors() { without_code "$1" | sed -n 's/^#\+ //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'; }

# broken_links FOLDER MAN_FOLDER: a line for each.
broken_links() {
	local page link file name
	for page in "$1"/*.md "$1"/docs/*.md; do
		for link in $(without_code "$page" | grep -oP '\]\(\K(?!https?:)[^)]+' || true); do
			file=${page%/*}/${link%%#*}
			[[ $link != \#* ]] || file=$page
			if [ ! -f "$file" ]; then
				echo "$page: $link: no such file"
			elif [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); then
				echo "$page: $link: no such heading"
			fi
		done
	done
	# Markdown says "man NAME", and a man page says "NAME(SECTION)".
	for name in $(find "$1"/*.md "$1"/docs/*.md "$2" -type f -exec sed -E 's/\\-/-/g; s/\\f[BP]//g' {} + |
		grep -oP 'man \Kfi_\w*loopnic[\w-]*|fi_\w*loopnic[\w-]*(?= ?\(\d\))' | sort -u); do
		[ -n "$(find "$2" -name "$name.[1-8]")" ] || echo "$2: $name: no such man page"
	done
}

# The stage is inside the build's folder, and has no documents.
make -s -C "$PREFIX/../.." install-dist_docDATA install-dist_guideDATA install-man \
	DESTDIR="$PWD" docdir=/installed mandir=/man >install.log

{ broken_links "$TOP" "$TOP/man" && broken_links installed man; } >broken
[ ! -s broken ] || fail "$(<broken)"
