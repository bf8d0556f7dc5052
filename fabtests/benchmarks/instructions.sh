# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions of the layer against plain verbs pinned by flags
# Time limit: 900 s
rig rxe
prepared_ipv4
operations=100

# measure PROVIDER CLIENT_FLAG...: eight set-ups in a row, and one write with its completion.
# A later set-up counts as "again" if the layer read the host in it, as it must in the last one.
measure() {
	local n kind
	export FI_PROVIDER=$1
	callgrind 'measured_*'
	pair loopnic_cost -s "$A" -- "${counted[@]}" --dump-after=measured_setup \
		loopnic_cost -o count -I $operations "${@:2}" "$A" >/dev/null
	crossed 1 $((operations * 4096)) >/dev/null
	echo "first $(instructions counts.1)"
	for n in {2..8}; do
		kind=unchanged
		if ((n == 8)) || grep -q observe_network "counts.$n"; then kind=again; fi
		echo "$kind $(instructions "counts.$n")"
	done
	echo "write $(($(instructions counts) / operations))"
}

# median KIND FILE
median() { sed -n "s/^$1 //p" "$2" | sort -n | awk '{ n[NR] = $1 } END { print n[int((NR + 1) / 2)]; exit !NR }'; }

measure verbs -s "$B" -d rxe1 >plain.txt
measure "$LAYER" >layer.txt
for row in first:'first connection' unchanged:'later connection, host unchanged' \
	again:'later connection, host read again' write:'one write'; do
	layer=$(median "${row%:*}" layer.txt) || { echo "${row#*:}: no sample" && continue; }
	plain=$(median "${row%:*}" plain.txt)
	echo "${row#*:}: $layer against $plain, ratio $(ratio "$layer" "$plain"), $(grep -c "^${row%:*} " layer.txt) samples"
done
