# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a terminal is a terminal: its size, a resize, typed lines and Ctrl-C arrive, and its modes come back
cat >inner <<'END'
trap 'echo "resized to $(stty size)"' WINCH
[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && echo "begins at $(stty size)"
until read -r line; do :; done
echo "read $line"
trap 'echo interrupted; exit 9' INT
while sleep 0.2; do echo waiting; done
END
cat >outer <<'END'
tty >name
stty rows 30 cols 100
stty -g >modes-before
"$VM" --timeout 200 --stdin -- sh inner
echo "status $?"
stty -g >modes-after
END
mkfifo keys
exec 3<>keys
# A job in the background begins with SIGINT ignored.
env --default-signal SHELL=/bin/sh script -qfc 'sh outer' /dev/null <&3 >screen &
shows() { wait_until 120 grep -q "$1" screen; }

shows $'^begins at 30 100\r$'
stty -F "$(<name)" rows 50 cols 132
shows 'resized to 50 132'
printf 'abx\177c\r' >&3
shows 'read abc'
shows waiting
printf '\003' >&3
shows 'status 9'
wait $!
cmp modes-before modes-after
nothing_is_left
