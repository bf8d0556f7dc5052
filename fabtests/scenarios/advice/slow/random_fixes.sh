# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# for 100 seeded pairs of a program and a fault, the printed fixes end within three steps
# Time limit: 1800 s
programs=(
	"--server 'rping -s -C 5 -S 4096' -- rping -c -C 5 -S 4096 -a localhost"
	"--server 'rping -s -C 5 -S 4096' -- rping -c -C 5 -S 4096 -a $A"
	"--server 'ucmatose -C 5 -S 4096' -- ucmatose -C 5 -S 4096 -s localhost"
	'--pair -- ibv_rc_pingpong -n 5'
	'--pair -- ibv_rc_pingpong -n 5 -g 0'
	'--pair -- ibv_rc_pingpong -n 5 -g 7'
	'--pair -- ibv_rc_pingpong -n 5 -g 0 -m 4096'
	'--pair -- ibv_rc_pingpong -n 5 -g 0 -d rxe0'
	'--pair -- ibv_ud_pingpong -n 5 -g 1'
	'--pair -- loopnic_listener -S 20480'
	"--server loopnic_listener -- loopnic_listener $A"
	'--pair -- loopnic_rma_bw -e rdm -I 1'
)
faults=(
	true
	'ip link set eth1 down'
	'ip link set eth0 mtu 9000'
	'ip link set eth0 arp off'
	'ip link set eth1 address 52:54:00:00:00:0a'
	'conf rp_filter 1 all'
	'conf arp_filter 1'
	'conf arp_ignore 8 eth0'
	"ip neigh replace $A lladdr 52:54:00:00:00:0b dev eth1 nud permanent"
	"ip route add blackhole $A"
	'ip route add default via 192.168.1.1 dev eth1'
	'tc qdisc add dev eth0 root netem loss 100%'
	'drop eth0 udp dport 4791'
	'cable unplug 0 && wait_until links_are down eth0 eth1'
	'rdma link add rxe2 type rxe netdev eth2'
	'chmod 600 /dev/infiniband/uverbs*'
	'ulimit -Sl 16'
	'export FI_PROVIDER=ofi_loopnic'
	'export FI_VERBS_IFACE=eth0'
	'export FI_OFI_LOOPNIC_FAMILY=ip4'
	'export FI_OFI_LOOPNIC_PORTS=rxe0,rxe9'
)

repair() {
	fi_loopnic down &>/dev/null || true
	[ ! -s /run/vm/cable.log ] || { cable plug 0 && : >/run/vm/cable.log; }
	[ ! -e /sys/class/infiniband/rxe2 ] || rdma link delete rxe2
	[[ $fault != drop* ]] || nft flush ruleset
	[[ $fault != tc* ]] || tc qdisc replace dev eth0 root pfifo_fast
	ip -force -batch - 2>/dev/null <<-END || true
		link set eth0 up arp on mtu 1500 address 52:54:00:00:00:0a
		link set eth1 up arp on mtu 1500 address 52:54:00:00:00:0b
		route flush proto boot
		neigh flush all nud all
	END
	for setting in rp_filter arp_filter arp_ignore; do conf $setting 0 all eth0 eth1; done
	chmod 666 /dev/infiniband/*
	wait_until links_are up eth0 eth1
	wait_until links_ready eth0 eth1
}

# Runs the line as an ordinary user, and pastes each fix. Writes how it ended to the file "ending".
follow() {
	local line=$1 steps=0 words
	while :; do
		eval "words=($line)"
		rm -f report.json
		watch_cable
		attempt "${NOBODY[@]}" env "${words[@]}" &>step.log
		if ((status == 0)); then
			json '.verdict == "crossed"' report.json
			read_cable
			((a_to_b + b_to_a >= 4096)) || fail "that is a false crossing"
			echo "a crossing after $steps steps" >ending
			return
		fi
		fix=$(gojq -r '.next_step // first((.findings[] | select(.severity == "error" and .fix != "").fix), "")' report.json 2>/dev/null || true)
		if [ -z "$fix" ]; then
			echo "no fix after $steps steps" >ending
			grep -E '^(error|ofi_|next|verdict)' step.log || true
			return 0
		fi
		((++steps <= 3)) || { cat step.log && fail "the fixes do not end"; }
		# A fix that is doctor leads to doctor's own.
		[[ $fix != *'fi_loopnic doctor'* ]] || fix=$({ eval "$fix --json" || true; } | gojq -r 'first((.findings[] | select(.severity == "error").fix), "")')
		echo "fix: $fix"
		if [[ $fix == *'fi_loopnic run '* ]]; then
			line=$fix
		else
			eval "${fix//\$\$/$BASHPID}" &>fix.log || { cat fix.log && fail "the fix does not work"; }
			wait_until links_ready eth0 eth1
		fi
	done
}

rig rxe
ipv4 "$B"
ulimit -Hl unlimited
ulimit -Sl 131072
echo 0 | tee /proc/sys/net/ipv6/conf/eth[01]/accept_dad >/dev/null
declare -A tally=()
broken=()
for seed in {1..100}; do
	RANDOM=$seed
	pick program "${programs[@]}"
	pick fault "${faults[@]}"
	pick pin '' --pin --pin
	echo "== seed $seed: $fault; $pin $program ($SECONDS s)"
	(
		eval "$fault"
		follow "fi_loopnic run --timeout 6 --json=report.json $pin $program"
	) &
	wait $! || { broken+=("$seed") && echo broken >ending; }
	tally[$(<ending)]=$((${tally[$(<ending)]:-0} + 1))
	repair
done
print_tally
((!${#broken[@]})) || fail "the fixes did not end for these seeds: ${broken[*]}"
