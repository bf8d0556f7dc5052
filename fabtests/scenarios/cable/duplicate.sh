# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable duplicates its share of frames, here on the way back
cable impair 0 --duplicate 25% --direction b_to_a --seed 1
pings 400
between 400 400 "$(wc -l <requests)" requests
between 470 530 "$(wc -l <replies)" replies
between 400 400 "$(cut -d' ' -f2 replies | sort -u | wc -l)" "different replies"
