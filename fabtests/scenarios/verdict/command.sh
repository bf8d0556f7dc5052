# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# arguments, settings, signals and the status are the command's own
rig rxe

exits 1 fi_loopnic run -- printf '[%s]' 'a b' '' '{dev}' '*' --json
[ "$(<out)" = '[a b][][{dev}][*][--json]' ]

# The report's command is the same words again.
words=(fi_loopnic run --json -- true "it's" $'two\nlines' '' '*')
QUIET=1 exits 1 "${words[@]}"
[ "$(eval "printf '[%s]' $(gojq -r .command out)")" = "$(printf '[%s]' "${words[@]}")" ]

# shellcheck disable=SC2016 # the command's shell expands them
show=(sh -c 'echo "$FI_PROVIDER $FI_UNIVERSE_SIZE $OMPI_MCA_pml"; exit 7')
exits 7 fi_loopnic run -- "${show[@]}"
contains out '^verbs;ofi_loopnic 64 cm$'
exits 7 env FI_PROVIDER=tcp FI_UNIVERSE_SIZE=999 OMPI_MCA_pml=ob1 fi_loopnic run --json -- "${show[@]}"
contains err '^tcp 999 ob1$'
json '.verdict == "idle" and .status == 7'

exits 127 fi_loopnic run -- no-such-program

fi_loopnic run -- sh -c 'trap "exit 42" TERM; touch ready; while sleep 0.1; do :; done' &
wait_until test -e ready
kill -TERM $!
wait $! && status=0 || status=$?
[ "$status" = 42 ]

# A client that fails takes the server with it, and a server that fails starts no client.
exits 9 fi_loopnic run --pair -- sh -c "[ \$FI_OFI_LOOPNIC_SIDE = a ] && exec loopnic_listener; exit 9"
contains err '^  The client failed with status 9\.$'
lacks err 'The server'
! pgrep -x loopnic_listene || fail "the server was left running"
# Also a worker that has left the server's session, and it gets time to clean up.
echo 'trap "sleep 1; touch cleaned; exit" TERM; touch started; while :; do sleep 0.1; done' >worker
exits 9 fi_loopnic run --server "sh -c 'setsid sh worker & exec loopnic_listener'" -- \
	timeout 30 sh -c 'until [ -e started ]; do sleep 0.1; done; exit 9'
[ -e cleaned ] || fail "the server's worker was not told to end"
exits 5 fi_loopnic run --pair -- sh -c "touch ran-\$FI_OFI_LOOPNIC_SIDE; exit 5"
[ "$(echo ran-*)" = ran-a ]
contains err '^  The server failed with status 5\.$'

# A crash after the traffic does not change the verdict, and must not hide behind it.
pingpong='ibv_rc_pingpong -g 0 -n 50'
watch_cable
exits 139 fi_loopnic run --pin --server "sh -c '$pingpong; until [ -e sent ]; do sleep 0.1; done; kill -SEGV \$\$'" -- \
	sh -c "$pingpong localhost; touch sent"
crossed $((50 * 4096))
contains err '^verdict: crossed'
contains err '^  The server was killed by SIGSEGV\.$'
