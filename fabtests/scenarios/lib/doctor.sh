# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for doctor, up and down.

# The rig's own true finding would otherwise stand in every report.
quiet_doctor() { export FI_UNIVERSE_SIZE=16; }

# finds ID [OPTION]...: doctor reports it, within its 10 s. Sets fix. AS is a prefix for the command.
finds() {
	attempt "${AS[@]}" fi_loopnic doctor --json "${@:2}"
	within 10
	fix=$(gojq -er "select(any(.findings[]; .severity == \"error\") == ($status == 1)) |
		first(.findings[] | select(.id == \"$1\")).fix" out) ||
		fail "doctor did not find $1, or its status $status does not fit its findings"
}

healthy() {
	attempt "${AS[@]}" fi_loopnic doctor --json "$@"
	json ".findings == [] and $status == 0"
}

apply_fix() {
	echo "fix: $fix"
	[ -n "$fix" ] || fail "there is no fix"
	eval "$fix"
}

# cured ID [OPTION]...: the finding is there, and its printed fix makes the rig healthy.
cured() {
	finds "$@"
	apply_fix
	healthy "${@:2}"
}

# cured_at_once "ID..." [OPTION]...: one run names these errors, and its fixes leave none.
cured_at_once() {
	local fixes
	exits 1 fi_loopnic doctor --json "${@:2}"
	json "[.findings[] | select(.severity == \"error\").id] | unique == (\"$1\" / \" \" | sort)"
	mapfile -t fixes < <(gojq -r '.findings[] | select(.severity == "error").fix' out | uniq)
	for fix in "${fixes[@]}"; do apply_fix; done
	healthy "${@:2}"
}

# take_next_step: runs the one in report.json.
take_next_step() {
	fix=$(gojq -er .next_step report.json)
	apply_fix
}

# The provider has said its line. The program may go on trying, and is ended.
provider_says() { # ID COMMAND...
	: >err
	timeout 60 env FI_PROVIDER="$LAYER" "${@:2}" >out 2>err &
	wait_until grep -q '^ofi_loopnic: ' err
	kill $! 2>/dev/null || true
	wait $! || true
	print_file err
	said "$1"
}

# both_find ID [TARGET]: the provider names it to a client, and so does doctor. Sets fix.
both_find() {
	provider_says "$1" loopnic_listener "${2:-localhost}"
	finds "$1"
	lacks out 'Check the cable'
}

# up_finds ID [OPTION]...: up fails for this reason, and leaves the host as it was. Sets fix.
up_finds() {
	remember_host
	exits 1 fi_loopnic up --json "${@:2}"
	lacks out 'Check the cable'
	fix=$(gojq -er "first(.findings[] | select(.id == \"$1\")).fix" out) || fail "up did not find $1"
	host_unchanged
}

# now_crosses [TARGET]: with nothing said by the provider.
now_crosses() {
	FI_PROVIDER=$LAYER both "${1:-localhost}" loopnic_listener -S 65536
	lacks err ofi_loopnic
	crossed 65536
}

down_restores() {
	exits 0 fi_loopnic down
	host_unchanged
}

# All that up may change. A link that is down keeps or loses its queue discipline as it likes.
host_state() {
	ip -batch - <<<$'addr show\nroute show table all\nrule show' | sed 's/ qdisc [^ ]*//; s/ tentative//'
	ip -6 rule show
	grep . /proc/sys/net/ipv4/conf/*/{accept_local,rp_filter,arp_filter,arp_ignore}
	echo /sys/class/infiniband/* /run/loopnic*
}

remember_host() { host_state >host.before; }
host_unchanged() { host_state | diff host.before - || fail "the host has changed"; }

AS=()
