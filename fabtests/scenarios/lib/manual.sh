# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Running the manual's own commands.

# run_page PAGE: its blocks that are fenced as sh, in one shell. Long runs are cut short.
run_page() {
	echo "== $1"
	awk '/^```/ { runs = $0 == "```sh"; next } runs' "$SCENARIOS/../../$1" |
		sed -E 's/# may fail$/|| true/; s/--duration [0-9]+[mh]/--duration 5s/; s/ib_write_bw$/& -n 100/' >page.sh
	[ -s page.sh ] || fail "$1 has no commands"
	ln -sf "$PREFIX/bin/loopnic_mpi" my_mpi_program
	ln -sf "$PREFIX/bin/loopnic_rma_bw" my_test
	watch_cable
	PROGRAM_LIMIT=600 exits 0 "${USER_ENV[@]}" OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 bash -exo pipefail page.sh
}
