# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for libfabric's own fabtests.
need_upstream
PROGRAM_LIMIT=20

listed() { sed -n "/^$1=(/,/^)/s/^\t\"\(.*\)\"/\1/p" "$(command -v runfabtests.sh)"; }
is_unit_test() { [[ $1 == *_test && $1 != fi_inject_test ]]; }

# passes PROVIDER TEST...: as runfabtests.sh runs it, with the client on CLIENT, else on B. The
# result is in status.
passes() {
	local provider=$1
	# Asked for verbs, libfabric also offers ofi_rxd over DGRAM, which is no fair baseline.
	export FI_PROVIDER=${provider/%verbs/^ofi_rxd}
	shift
	watch_cable
	if is_unit_test "$1"; then
		PROGRAM_LIMIT=120 attempt "$@" -p "$provider"
		return "$status"
	fi
	server_command=("$@")
	timeout -k 2 $PROGRAM_LIMIT "$@" -p "$provider" -s "$A" &>server.log &
	server=$!
	for _ in {1..25}; do server_ready || grep -qE ' 0+:0000 0A ' /proc/net/tcp && break; sleep 0.1; done
	FI_OFI_LOOPNIC_SIDE=${CLIENT_SIDE:-${FI_OFI_LOOPNIC_SIDE:-}} attempt "$@" -p "$provider" -s "${CLIENT:-$B}" "$A"
	[ "$status" = 0 ] || kill "$server" 2>/dev/null
	wait "$server" && [ "$status" = 0 ]
}

# The tests of two processes, with the sweeps cut to one size.
paired_tests() {
	listed functional_tests | sed 's/^fi_\(bw\|flood\|msg_inject\|inject_test\) .*/& -S 64/'
	listed short_tests | sed 's/$/ -S 4096/'
}
