# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Runs scenarios inside the guest, each on a rig that has been put back as it booted.
set -u
SCENARIOS=$(dirname "$(dirname "$(realpath "$0")")")
SKIPPED=77

# A copy, since user nobody may not be able to reach the build folder. Under a new name, so that
# nothing of an installed copy can be there.
PREFIX=$(mktemp -d /opt/loopnic-XXXXXX)
export SCENARIOS PREFIX
cp -rT "$1" "$PREFIX"
chmod -R a+rX "$PREFIX"
shift
export PATH=$PREFIX/bin:$PATH:/usr/sbin:/sbin HOME=/tmp
# Upstream's fabtests are in the cache, which user nobody may not be able to reach either.
if [ -n "${UPSTREAM:-}" ]; then
	mkdir /opt/fabtests
	mount --bind "$UPSTREAM" /opt/fabtests
	PATH+=:/opt/fabtests
fi
unset "${!FI_@}" "${!OMPI_@}" "${!SLURM_@}"
# Under emulation, loading a locale doubles the time of a small program.
unset LANG "${!LC_@}"

# The fixes that the product prints begin with sudo, and the guest's user is root already.
printf '#!/bin/sh\nexec "$@"\n' >/run/vm/bin/sudo
chmod +x /run/vm/bin/sudo
PATH=/run/vm/bin:$PATH

# No time limit can end a scenario whose kernel is stuck, so that guest dies after a minute.
sysctl -q kernel.watchdog_thresh=30 kernel.softlockup_panic=1

modprobe rdma_rxe
modprobe siw
nics=(/sys/class/net/eth*)
nics=("${nics[@]##*/}")

network_state() {
	local file mtu
	ip -br -batch - <<<$'link show\naddr show'
	ip -6 route show fe80::/64 | sort
	for file in /sys/class/net/eth*/mtu; do read -r mtu <"$file" && echo "$mtu"; done
}

reset_cables() {
	local cable cables
	[ -s /run/vm/cable.log ] || return 0
	IFS=, read -ra cables <<<"$LOOPNIC_VM_WIRING"
	for cable in "${!cables[@]}"; do cable repair "$cable" && cable plug "$cable"; done
	: >/run/vm/cable.log
}

reset_links() {
	local nic link
	for link in /sys/class/net/*/; do
		link=${link%/} link=${link##*/}
		[[ $link =~ ^(lo|eth[0-9]+)$ ]] || echo "link delete $link"
	done | ip -force -batch - 2>/dev/null
	for nic in "${nics[@]}"; do
		echo "link set $nic down arp on mtu 1500 address $(printf 52:54:00:00:00:%02x $((${nic#eth} + 10)))"
		echo "link set $nic addrgenmode eui64"
		echo "addr flush dev $nic"
		echo "link set $nic up"
	done | ip -batch -
	for _ in {1..50}; do
		[ "$(network_state)" != "$booted" ] || break
		sleep 0.1
	done
}

detect_duplicates() {
	local nic
	for nic in "${nics[@]}"; do echo "$1" >"/proc/sys/net/ipv6/conf/$nic/accept_dad"; done
}

# A namespace gives its NICs back some time after its end.
reset_namespaces() {
	local nic
	[ ! -d /run/netns ] || ip -all netns delete
	for nic in "${nics[@]}"; do
		for _ in {1..100}; do
			[ ! -e "/proc/sys/net/ipv6/conf/$nic" ] || break
			sleep 0.1
		done
	done
	[ -d /run/netns ] || return 0
	for _ in {1..100}; do
		! rdma system set netns shared 2>/dev/null || break
		sleep 0.1
	done
}

reset_filters() {
	local nic
	[ ! -e /sys/module/nf_tables ] || nft flush ruleset
	for nic in "${nics[@]}"; do printf "qdisc del dev $nic %s\n" root clsact ingress; done |
		tc -force -batch - 2>/dev/null
	printf 'link set %s xdpgeneric off\n' "${nics[@]}" | ip -batch -
}

reset_rig() {
	local nic device setting family
	reset_namespaces
	# Scenarios keep the kernel's two seconds of detection; a reset need not wait for them.
	detect_duplicates 0
	reset_cables
	for device in /sys/class/infiniband/*; do
		[ ! -e "$device" ] || echo "link delete ${device##*/}"
	done | timeout 60 rdma -b -
	for nic in all "${nics[@]}"; do
		for setting in accept_local rp_filter arp_filter arp_ignore; do
			echo 0 >"/proc/sys/net/ipv4/conf/$nic/$setting"
		done
		echo 0 >"/proc/sys/net/ipv6/conf/$nic/disable_ipv6"
	done
	echo 0 >/proc/sys/net/ipv6/bindv6only
	for family in -4 -6; do
		[ "$(ip $family rule)" != "${booted_rules[$family]}" ] || continue
		ip $family rule | sed 's/:.*//; s/^/rule del pref /' | ip $family -batch -
		ip $family rule add pref 0 lookup local protocol kernel
		ip $family rule add pref 32766 lookup main protocol kernel
		[ $family = -6 ] || ip rule add pref 32767 lookup default protocol kernel
	done
	[ -e /sys/module/rdma_ucm ] || modprobe rdma_ucm
	[ -e /sys/module/rdma_rxe ] || modprobe rdma_rxe
	[ -e /sys/module/siw ] || modprobe siw
	reset_filters
	ip -force -batch - 2>/dev/null <<-END
		$(for nic in lo "${nics[@]}"; do echo "addr flush dev $nic scope global"; done)
		route flush table all proto boot
		route flush table all proto static
		neigh flush all nud all
	END
	[ "$(network_state)" = "$booted" ] || reset_links
	for _ in {1..50}; do
		[ -n "$(ip -6 addr show tentative)" ] || break
		sleep 0.1
	done
	detect_duplicates 1
	rm -rf /run/loopnic /run/NetworkManager
}

run_scenario() {
	local name=${1%.sh} status=0 start=$SECONDS description limit pid
	description=$(sed -n '3s/^# //p' "$SCENARIOS/$1")
	limit=$(sed -n 's/^# Time limit: \([0-9]*\) s$/\1/p' "$SCENARIOS/$1")
	rm -rf /tmp/scenario /tmp/scenario.skipped
	mkdir -m 777 /tmp/scenario
	cd /tmp/scenario || exit
	# shellcheck disable=SC2016 # the inner shell expands them
	setsid timeout -k 5 "${limit:-240}" bash -c '. "$SCENARIOS/lib/steps.sh"; . "$SCENARIOS/$0"' "$1" \
		&>/tmp/scenario.log &
	pid=$!
	wait $pid || status=$?
	pkill -KILL -s $pid

	# A command of the scenario may end with that status too.
	[[ $status != "$SKIPPED" || -e /tmp/scenario.skipped ]] || status=1
	case $status in
	0) echo "ok - $name: $description ($((SECONDS - start)) s)" ;;
	"$SKIPPED") echo "ok - $name: $description # SKIP $(</tmp/scenario.skipped)" ;;
	*) echo "not ok - $name: $description (status $status, $((SECONDS - start)) s)" ;;
	esac
	if [ -n "$VERBOSE" ]; then
		sed 's/^/#   /' /tmp/scenario.log
	elif [[ $status != 0 && $status != "$SKIPPED" ]]; then
		# The cause comes first, since viewers of logs show only the lines next to a failure.
		tail -n 8 /tmp/scenario.log | sed 's/^/# /'
		head -n -8 /tmp/scenario.log | tail -n 60 | sed -e '1i # Before that:' -e 's/^/#   /'
	fi
}

outside=$PWD
if [ -n "${COVERAGE:-}" ]; then
	umask 0
	export GCOV_PREFIX=/tmp/counts GCOV_ERROR_FILE=/dev/null
fi
booted=$(network_state)
declare -A booted_rules=([-4]=$(ip -4 rule) [-6]=$(ip -6 rule))
while [ $# -gt 0 ]; do
	run_scenario "$1"
	shift
	[ $# = 0 ] || reset_rig
done
[ -z "${COVERAGE:-}" ] || cp -r "$GCOV_PREFIX" "$outside"
