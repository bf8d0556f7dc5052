# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for doctor, up and down.

# The rig's own true finding would otherwise stand in every report.
quiet_doctor() { export FI_UNIVERSE_SIZE=16; }

# finds ID [OPTION]...: doctor reports it, within its 10 s. Sets fix. AS is a prefix for the command.
finds() {
	attempt "${AS[@]}" fi_loopnic doctor --json "${@:2}"
	within 10
	fix=$(gojq -r "select(any(.findings[]; .severity == \"error\") == ($status == 1)) |
		first(.findings[] | select(.id == \"$1\")).fix // empty" out)
	[ -n "$fix" ] || fail "doctor did not find $1, or its status $status does not fit its findings"
}

healthy() {
	attempt "${AS[@]}" fi_loopnic doctor --json "$@"
	json ".findings == [] and $status == 0"
}

apply_fix() {
	echo "fix: $fix"
	eval "$fix"
}

# cured ID [OPTION]...: the finding is there, and its printed fix makes the rig healthy.
cured() {
	finds "$@"
	apply_fix
	healthy "${@:2}"
}

# All that up may change. A link that is down keeps or loses its queue discipline as it likes.
host_state() {
	ip -batch - <<<$'addr show\nroute show table all\nrule show' | sed 's/ qdisc [^ ]*//; s/ tentative//'
	ip -6 rule show
	grep . /proc/sys/net/ipv4/conf/*/{accept_local,rp_filter,arp_filter}
	echo /sys/class/infiniband/* /run/loopnic*
}

remember_host() { host_state >host.before; }
host_unchanged() { host_state | diff host.before - || fail "the host has changed"; }

AS=()
