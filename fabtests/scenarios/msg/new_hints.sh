# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a hint that is newer than the build headers still reaches verbs
rig
attempt loopnic_hints -e msg
[ "$status" != 77 ] || skip "this libfabric has no field that 1.17 lacks; run it with --libfabric"
[ "$status" = 0 ]
