# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a cable damages its share of frames, and their checksums show it
cable impair 0 --corrupt 25% --direction a_to_b --seed 1
pings 400
between 35 110 "$(grep -c 'bad icmp6 cksum' frames)" "frames with a wrong checksum"
# No checksum covers five of the 64 bytes.
between 275 340 "$(grep -c 'sum ok.*echo request' frames)" "requests of 400 that look whole"
