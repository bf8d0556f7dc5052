# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a slow cable spaces frames out, and loses none of a burst
cable impair 0 --rate 0.5Mbit --direction a_to_b
LINGER=1 pings 50 -s 1188 -W 5
between 50 50 "$(wc -l <requests)" "requests of 1,250 bytes"
# The median gap, since a busy machine holds some frames up and then delivers several at once.
between 16 24 "$(awk 'NR > 1 { print ($1 - last) * 1000 } { last = $1 }' requests | sort -g | sed -n 25p)" "gap in ms"
