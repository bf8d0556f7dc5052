# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a command that loops is told its next step, which crosses; what cannot be pinned is told so
rig rxe

watch_cable
exits 1 fi_loopnic run --no-record --pair -- ibv_rc_pingpong -g 0 -n 200
cable_idle
[ "$(tail -n 1 err)" = '  fi_loopnic run --pin --pair -- ibv_rc_pingpong -g 0 -n 200' ]
exits 0 sh -c "$(tail -n 1 err)"
crossed $((200 * 4096))

REPORT='.next_step == null' expect_verdict idle 1 --pin -- true
cp "$(command -v busybox)" true
cp /bin/true setuid && chmod u+s setuid
for program in ./true ./setuid; do
	REPORT='.findings[0].id == "cannot-pin" and (.next_step | test("--steer"))' as_user idle 1 --pin -- $program
done
