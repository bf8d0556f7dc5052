# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable delays frames, and only those that go the given way
# The capture shows arrivals, so a reply's time after its request is the delay of the way back.
gaps() { awk 'NR == FNR { sent[$2] = $1; next } { print ($1 - sent[$2]) * 1000 }' requests replies | sort -g; }

cable impair 0 --delay 300ms --direction b_to_a
pings 20 -W 5
between 20 20 "$(wc -l <replies)" replies
between 299 599 "$(gaps | sed -n 1p)" "least delay in ms"

cable repair 0
cable impair 0 --delay 300ms --direction a_to_b
pings 20 -W 5
between 20 20 "$(wc -l <replies)" replies
between 0 299 "$(gaps | sed -n 1p)" "least delay of the way back in ms"
between 299 5000 "$(sed -n 's|^rtt .* = \([0-9.]*\)/.*|\1|p' ping.log)" "least round trip in ms"
