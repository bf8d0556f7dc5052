# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a provider built against a newer libfabric says so, and the next step crosses
[ -n "${LOOPNIC_NEWER_PROVIDER:-}" ] || skip "LOOPNIC_NEWER_PROVIDER is not set; make check-matrix runs this"
rig
pingpong=(--pair -- env "FI_PROVIDER_PATH=$LOOPNIC_NEWER_PROVIDER" fi_pingpong -e msg -S 4096 -I 50)

# The status is that of the end that fails first.
REPORT='.findings[0].id == "libfabric-too-old"' expect_verdict idle '61|103' "${pingpong[@]}"
lacks err 'Pin the command'
cable_idle
take_next_step
expect_verdict crossed 0 "${pingpong[@]}"
crossed $((50 * 4096))
