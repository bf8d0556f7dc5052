# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# run names the call that failed, with its plain cause or the fault of its addresses, and guesses nothing
rig rxe 4
failed_call() { echo "any(.findings[]; .id == \"call-failed\" and (.message | test(\"$1\")))"; }

pingpong=(--pin --pair --ports 'rxe0,rxe1' -- ibv_rc_pingpong -n 5 -s 262144)
ulimit -Sl 64
REPORT=$(failed_call 'ibv_reg_mr.* on rxe0 .*limited to 64 KiB') as_user idle 1 "${pingpong[@]}"
fix=$(gojq -r .next_step report.json)
eval "${fix/unlimited/8388608}"
as_user crossed 0 "${pingpong[@]}"
crossed $((5 * 262144))

REPORT="$(failed_call "rdma_connect .* to $LINK_LOCAL_A port 7174.*Nothing listens") and .next_step == null" \
	expect_verdict idle '1|255' --pin --ports rxe0,rxe1 -- rping -c -C 1 -a localhost
lacks err 'lost|no-answer'

REPORT="$(failed_call 'ibv_modify_qp .*no GID, which') and (.next_step | test(\"run --pin\"))" \
	expect_verdict idle 1 --pair --ports rxe0,rxe1 -- ibv_rc_pingpong -n 5
take_next_step
crossed $((5 * 4096))

# A bind that the program does without is no cause.
serve ibv_rc_pingpong -g 0
REPORT='.findings == []' expect_verdict idle 1 -- perl -MIO::Socket -e \
	"IO::Socket::INET->new(LocalPort => \$_, Listen => 1) and exit 1 for 18515, 18516"
stop_server

REPORT='any(.findings[]; .message | test("rxe2.*rxe0.*do not hear each other|rxe0.*rxe2.*do not hear each other"))' \
	expect_verdict idle 1 --pin --ports rxe0,rxe2 --pair -- ibv_rc_pingpong -g 0 -n 5
