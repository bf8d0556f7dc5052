# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# concurrent fi_getinfo and connect, and a fork after opening
rig
use_layer

both localhost loopnic_connections -I 16 -T 4
crossed $((16 * 4096))

pair loopnic_listener -S 65536 -- loopnic_fork -S 65536 localhost
crossed 65536
