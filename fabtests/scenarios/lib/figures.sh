# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for benchmarks. They print figures, and never fail on one.

# spread FILE: the median of its numbers, with the least and the greatest.
spread() { sort -g "$1" | awk '{ n[NR] = $1 } END { printf "%.4g (%.4g to %.4g)", n[int((NR + 1) / 2)], n[1], n[NR] }'; }

ratio() { awk "BEGIN { printf \"%.3f\n\", $1 / $2 }"; }

# instructions FILE: the total in a file that callgrind wrote.
instructions() {
	awk '/^totals:/ { total = $2 } END { print total; exit !total }' "$1" || fail "nothing was counted in $1"
}

# callgrind FUNCTIONS: sets counted to a prefix that counts what these functions execute.
callgrind() {
	need valgrind valgrind
	rm -f counts*
	counted=(valgrind -q --tool=callgrind --callgrind-out-file=counts --collect-atstart=no "--toggle-collect=$1")
}
