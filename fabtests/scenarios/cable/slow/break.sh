# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after cable break, writes and sends get an error completion too; repair ends that
each_kind() {
	breaks ib_write_bw -s 65536
	breaks ib_write_bw -s 64
	breaks ib_send_bw -s 4096
	now_crosses
}
on_both_devices each_kind
