# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable with a small MTU loses what is one byte longer, while the NICs keep theirs
cable impair 0 --mtu 1000
pings 10 -s 952
between 10 10 "$(wc -l <replies)" "replies of 1,000 bytes"
pings 10 -s 953
between 0 0 "$(wc -l <requests)" "requests of 1,001 bytes"
between 10 10 "$(tally eth0 too_long)" "by the cable's own count"
[ "$(</sys/class/net/eth0/mtu)" = 1500 ]
