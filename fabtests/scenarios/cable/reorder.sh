# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable reorders its share of frames, and loses none
cable impair 0 --reorder 10% --direction eth0 --seed 1
pings 400
between 400 400 "$(cut -d' ' -f2 requests | sort -u | wc -l)" requests
between 20 55 "$(awk '$2 < last { late++ } { last = $2 } END { print late + 0 }' requests)" "of those, overtaken"
