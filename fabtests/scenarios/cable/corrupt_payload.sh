# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# changed RDMA payload passes every checksum, on RoCE and on iWARP, and only the data shows it
# Messages of 8 zero bytes, which the capture holds whole. Prints how many bits of each are set.
set_bits() {
	frames -x "$1"
	awk -v from="$2" 'function flush(  n, i) {
			for (i = 1; i <= 16; i++) n += substr("0112122312232334", index("0123456789abcdef", substr(hex, 2 * from + i, 1)), 1)
			if (hex) print n
			hex = ""
		}
		/^[0-9]/ { flush(); next } { for (i = 2; i <= NF; i++) hex = hex $i } END { flush() }' frames
}

# changes_messages FILTER PAYLOAD_OFFSET
changes_messages() {
	cable impair 0 --corrupt-payload 100% --direction b_to_a
	both localhost fi_pingpong -e msg -S 8 -I 20
	between 20 22 "$(set_bits "ether src 52:54:00:00:00:0b and $1" "$2" | awk "\$1 == 1" | wc -l)" "messages with one bit changed"
	between 0 0 "$(set_bits "ether src 52:54:00:00:00:0a and $1" "$2" | awk "\$1 == 1" | wc -l)" "on the way back"
}

use_layer
rig rxe
ipv4
accept_local
FI_OFI_LOOPNIC_FAMILY=ipv4 changes_messages 'udp port 4791 and udp[8] = 4 and ip[2:2] = 52' 40
rdma -b - <<<$'link delete rxe0\nlink delete rxe1'

rig siw
policy_rules "$A" "$B"
FI_OFI_LOOPNIC_FAMILY=ipv4 changes_messages 'tcp and ip[2:2] = 84' 72
