# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# every row of docs/programs.md holds on siw, and what fails there does so with hand-made routes too
# Time limit: 1800 s
rig siw
check_rows .

ipv4 "$B"
policy_rules "$A" "$B"
while IFS='|' read -r program arguments result; do
	[ "$result" = fails ] || continue
	echo "== $program, with routes"
	# Each end is told its own device and address, as a user would do it.
	case $program in
	ib_* | ibv_*) arguments+=" -d {dev}" ;;
	udaddy) arguments="--server 'udaddy -b {addr}' -- udaddy -b {addr} -s {peer}" ;;
	*) arguments=${arguments/ -- / -- env UCX_TLS=ib,self } ;;
	esac
	eval "does_not_cross $arguments" </dev/null
	no_payload_on_cable
done < <(table_rows .)
