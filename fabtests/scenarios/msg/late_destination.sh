# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a destination named after fi_domain crosses from side b, and is refused from a
rig
prepared_ipv4
use_layer

serve loopnic_listener -S 65536
refused same-port loopnic_late_dest -S 65536 "$A"
exits 0 env FI_OFI_LOOPNIC_SIDE=b loopnic_late_dest -S 65536 "$A"
served
crossed 65536
