# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a rejected client connects again and crosses
rig
prepared_ipv4
use_layer

both "$A" loopnic_reject -S 65536
crossed 65536
