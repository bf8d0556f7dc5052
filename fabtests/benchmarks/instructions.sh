# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# user-space instructions of the layer against plain verbs pinned by flags
# Time limit: 900 s
rig rxe
prepared_ipv4
operations=100

# measure PROVIDER CLIENT_FLAG...: three set-ups in a row, and one write with its completion.
measure() {
	export FI_PROVIDER=$1
	callgrind 'measured_*'
	pair loopnic_cost -s "$A" -- "${counted[@]}" --dump-after=measured_setup \
		loopnic_cost -o count -I $operations "${@:2}" "$A" >/dev/null
	crossed 1 $((operations * 4096)) >/dev/null
	echo "$(instructions counts.1) $(instructions counts.2) $(instructions counts.3) $(($(instructions counts) / operations))"
}

measure verbs -s "$B" -d rxe1 >plain.txt
measure "$LAYER" >layer.txt
read -ra plain <plain.txt
read -ra layer <layer.txt
for i in 0:'first connection' 1:'second connection' 2:'third connection' 3:'one write'; do
	echo "${i#*:}: ${layer[${i%:*}]} against ${plain[${i%:*}]}, ratio $(ratio "${layer[${i%:*}]}" "${plain[${i%:*}]}")"
done
