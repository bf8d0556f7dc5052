# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# on a terminal, the command of run reads what is typed, stops and goes on, and gets one Ctrl-C
need script bsdutils
rig rxe

cat >inner <<'END'
trap 'echo interrupted >>interrupts' INT
echo $$ >pid
read -r line && echo "read $line"
until [ -e interrupts ]; do sleep 0.1; done
sleep 1
END
mkfifo keys
exec 3<>keys
# A job in the background begins with SIGINT ignored.
env --default-signal SHELL=/bin/sh script -qfc 'bash --norc -i' /dev/null <&3 >screen &
shows() { wait_until grep -q "$1" screen; }
state_is() { [[ $(ps -o stat= -p "$(<pid)") == $1* ]]; }

# With tostop, a writer outside the foreground would be stopped.
echo 'stty tostop; fi_loopnic run -- bash inner' >&3
wait_until test -s pid
printf '\032' >&3
shows Stopped
wait_until state_is T
# shellcheck disable=SC2016 # the terminal's shell expands it
echo 'fg; echo "status $?"; exit' >&3
wait_until state_is S
echo abc >&3
shows 'read abc'
printf '\003' >&3
shows 'status [0-9]'
wait $!
contains screen 'verdict: .*idle'
[ "$(<interrupts)" = interrupted ]
