# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# under --pin, a named device and a GID that works are kept, and a loop is refused
rig rxe
ping_pong=(ibv_rc_pingpong -n 20)

REPORT='.connections[0].crossed' pinned_crosses --server "${ping_pong[*]} -d rxe1 -i {port} -g 0" -- "${ping_pong[@]}" -d rxe0 -g 0 localhost
lacks err ofi_loopnic
for gid in '-g 0' ''; do
	# shellcheck disable=SC2086 # it is two words, or none
	does_not_cross --pin --pair -- "${ping_pong[@]}" -d rxe0 $gid
	contains err '^ofi_loopnic: same-port: '
done

# GID 1 is IPv4, which a stock host drops. Two processes of one shell take the sides in turn.
ipv4 "$B"
pinned_crosses -- sh -c "${ping_pong[*]} -g 1 & until grep -qs ' 0*:0000 0A ' /proc/net/tcp /proc/net/tcp6; do sleep 0.1; done
	${ping_pong[*]} -g 1 localhost && wait \$!"
contains err "^ofi_loopnic: address-replaced: GID 1 .* rxe0 sends from GID 0 .* to $LINK_LOCAL_B"
