# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# after kill -9 at any step of up, down restores the host exactly
# Time limit: 600 s
need strace strace
ip -batch - <<<$'link set eth0 down\nlink set eth1 down'
echo 1 | tee /proc/sys/net/ipv6/conf/eth{0,1}/disable_ipv6 >/dev/null
remember_host
up=(fi_loopnic up --soft siw --ports 'eth0,eth1')

# kill_at CALL N: up dies as it enters its Nth such system call.
kill_at() {
	echo "killed at $1 $2"
	{ strace -qq -o /dev/null -e "trace=$1" -e "inject=$1:signal=KILL:when=$2" "${up[@]}" || echo "status $?"; } &>out
	contains out '^status 137'
	ping -qc 1 127.0.0.1 >/dev/null
	fi_loopnic down >down.log 2>&1 || { cat down.log && fail "down failed"; }
	host_unchanged
}

strace -qq -o calls -e trace=write,rename "${up[@]}" >out
fi_loopnic down >/dev/null
saves=$(grep -c '^rename' calls)
mapfile -t prints < <(grep '^write' calls | grep -n '^write(1, "[^#]' | cut -d: -f1)
((saves >= 2 && ${#prints[@]} >= 12)) || fail "up saved $saves times, and printed ${#prints[@]} changes"

# A rename journals the changes, and each is then printed and made: die before each of those steps.
for ((save = 1; save <= saves; save++)); do
	kill_at rename $save
done
for write in "${prints[@]}"; do
	kill_at write "$write"
done

# And between the two halves of moving the local rule. With the links up, nothing is waited for,
# so the requests to the kernel are the same each time.
ip -batch - <<<$'link set eth0 up\nlink set eth1 up'
wait_until links_are up eth0 eth1
remember_host
strace -qq -o calls -e trace=sendmsg "${up[@]}" >out
fi_loopnic down >/dev/null
kill_at sendmsg "$(grep '^sendmsg' calls | grep -n RTM_DELRULE | cut -d: -f1)"
contains down.log 'rule del pref 0 lookup local'
