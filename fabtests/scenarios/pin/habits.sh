# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a program with awkward habits behaves the same alone, under the provider, the recorder and --pin
rig rxe
prepared_ipv4
program=(loopnic_habits "$PREFIX/lib/libhabits.so" "$A" "$B")
habits=(transfer reload descriptors daemon fork vfork signals threads listen)
cat >expected <<'END'
libnl is loaded before the plugin: no
descriptors damaged by unloading: 0
transferred after a reload
descriptors damaged by a call: 0
descriptors damaged by a fork: 0
standard input reopens as: 0
binding netlink to the pid gives: 0
transferred after a fork
sockets and files inherited through exec: 0
transferred after a vfork
signals left blocked: none
transferred in a thread that has exited
listened again with no descriptor to spare
END

as_expected() {
	diff expected out
	payload_frames crossed $((5 * 4096))
}

for provider in verbs "$LAYER"; do
	watch_cable
	FI_PROVIDER=$provider QUIET=1 exits 0 "${program[@]}" "${habits[@]}"
	as_expected
	lacks err .
done
for pin in '' --pin; do
	FI_PROVIDER=verbs QUIET=1 expect_verdict crossed 0 $pin -- "${program[@]}" "${habits[@]}"
	as_expected
done

# A forked child takes its own turn, and closing descriptors does not give a turn away.
expect_verdict idle 1 --pin -- "${program[@]}" generations
[ "$(grep ^rxe out | xargs)" = 'rxe0 rxe1 rxe0' ]
