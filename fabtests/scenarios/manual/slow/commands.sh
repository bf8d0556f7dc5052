# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# the commands of the README and the guides work, and cross
# Time limit: 900 s
rig rxe
ln -s "$PREFIX/bin/loopnic_mpi" my_mpi_program

# run_commands NAME: standard input, in one shell. Long runs are cut short.
run_commands() {
	echo "== $1"
	sed -E 's/--duration [0-9]+[mh]/--duration 5s/; s/ib_write_bw( +#.*)?$/ib_write_bw -n 100/; s/mlx5_/rxe/g' >page.sh
	PROGRAM_LIMIT=600 exits 0 "${USER_ENV[@]}" OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 bash -exo pipefail page.sh </dev/null
}

# run_page PAGE: its blocks that are fenced as sh.
run_page() {
	watch_cable
	run_commands "$1" < <("$SCENARIOS/../lib/code_blocks" sh "$1")
	crossed 1 65536
}

# run_examples PAGE...: the examples of those man pages.
run_examples() {
	rm -f ./*.json
	watch_cable
	run_commands "$*" < <(cd "$SCENARIOS/../../man" && sed -sn '/^\.EX/,/^\.EE/ { /^\./d; s/\\-/-/g; s/\\(aq/'"'"'/g; p }' "$@" |
		sed 's/fi_pingpong -e msg$/& -S 4096/')
	crossed 1 $((10 * 4096))
}

# The last one leaves addresses on the ports. fabtests/checks/guide runs the commands that start rigs.
for page in README.md docs/{hardware,programs,stock-tools}.md; do with_perftest run_page "$page"; done
with_perftest run_examples fi_loopnic.1 fi_loopnic-{list,up,doctor,snapshot,run,calibrate,test,down}.1
run_examples fi_loopnic-judge.1
run_examples fi_loopnic-compare.1
