# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the commands of the README and the guides work, and cross
# Time limit: 900 s
rig rxe
ln -s "$PREFIX/bin/loopnic_mpi" my_mpi_program

# run_page PAGE: its blocks that are fenced as sh, in one shell. Long runs are cut short.
run_page() {
	echo "== $1"
	awk '/^```/ { runs = $0 == "```sh"; next } runs' "$SCENARIOS/../../$1" |
		sed -E 's/--duration [0-9]+[mh]/--duration 5s/; s/ib_write_bw$/& -n 100/' >page.sh
	watch_cable
	PROGRAM_LIMIT=600 exits 0 "${USER_ENV[@]}" OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 bash -exo pipefail page.sh
	crossed 1 65536
}

# The last one leaves addresses on the ports. fabtests/guide runs docs/ci.md, which starts rigs.
for page in README.md docs/{hardware,programs,mpi,fleet,stock-tools}.md; do with_perftest run_page "$page"; done
