# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# 256 connections are open at once, and all cross
rig
use_layer

both localhost loopnic_connections -k -I 256 -T 4 -S 4096
crossed $((256 * 4096))
