# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# an iWARP connection that gets no answer fails the test, and does not hold it
rig siw
cable impair 0 --loss 100% --only rdma --direction b_to_a

exits 1 fi_loopnic test
contains out 'No connection: .*timed out'
within 15
