#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
set -e
cd "$(dirname "$0")"
for need in autoreconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
	command -v "${need%:*}" >/dev/null || missing="$missing ${need#*:}"
done
if [ -n "$missing" ]; then
	echo "autogen.sh: missing packages; run: sudo apt-get install$missing" >&2
	exit 1
fi
mkdir -p config
LIBTOOLIZE_OPTIONS=--quiet autoreconf --install
