# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# processes that hold UDP port 4791 or a listener's port, or manage a netdev, are named
quiet_doctor
SOFT=rxe
rmmod rdma_rxe
perl -MIO::Socket -e 'my $held = IO::Socket::INET->new(Proto => "udp", LocalPort => 4791); sleep 200' &
holder=$!
wait_until grep -q :12B7 /proc/net/udp

both_find port-in-use
contains out "perl \(pid $holder\) has UDP port 4791"
up_finds port-in-use --soft rxe --ports eth0,eth1
apply_fix
now_crosses

FI_PROVIDER=$LAYER serve loopnic_listener
provider_says port-in-use loopnic_listener
provider_says port-in-use loopnic_listener -s "$LINK_LOCAL_A%eth0"
finds port-in-use
json '.findings | length == 1 and (.[0] | .severity == "warning" and (.message | test("^loopnic_listene .pid [0-9]+. listens on port [1-9]")))'
[ -z "$fix" ] || fail "the listener may be another test"
stop_server
now_crosses
exits 0 fi_loopnic down

# A stand-in for NetworkManager: a process of that name, and its state file.
cp "$(command -v sleep)" NetworkManager
./NetworkManager 200 &
mkdir -p /run/NetworkManager/devices
printf '[device]\nmanaged=true\n' >"/run/NetworkManager/devices/$(</sys/class/net/eth1/ifindex)"
exits 0 fi_loopnic up --soft rxe --ports eth0,eth1
contains err 'warning: network-manager: NetworkManager manages eth1,'
