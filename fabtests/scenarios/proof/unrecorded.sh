# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# what the recorder cannot see is sampled, and crossed only when an unseen loop is ruled out
need loopnic_static 'static builds of libibverbs and librdmacm'
module=$PREFIX/lib/libworkload.so
held=cm,$ACROSS,262144,400

steps() {
	local way
	for way in loopnic_static "env -i $PREFIX/bin/loopnic_workload" "loopnic_loader "{deep,devx}" $module"; do
		read -ra way <<<"$way"
		REPORT='.record == "sampled" and .connection_count == 1' expect_verdict crossed 0 -- "${way[@]}" "$held"
		sent_across 262144
	done
	REPORT='.record == "sampled"' expect_verdict crossed 0 --no-record -- loopnic_workload "$held"
	sent_across 262144

	# These loops are alike on the two ports.
	expect_brief_loop -- sh -c "loopnic_workload $held; loopnic_static cm,$INSIDE_A,1 cm,$INSIDE_B,1"
	sent_across 262144
	# It destroys a QP behind the recorder's back, and freed memory is overwritten.
	expect_brief_loop -- env MALLOC_PERTURB_=165 loopnic_loader dlsym "$module" "$held" "cm,$INSIDE_A,1"
	sent_across 262144

	# The counters rule a loop out, until other traffic hides what they say.
	flood lo
	REPORT='.record == "sampled"' expect_unproven 'an unseen loop is not ruled out' -- loopnic_static "$held"
	stop_flood
}
on_both_devices steps
