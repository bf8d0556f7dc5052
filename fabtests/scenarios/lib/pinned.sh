# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Steps for run --pin, whose commands come from the table in docs/programs.md.

# Rank 1 would otherwise find no core, and both would spin.
USER_ENV=(env HOME=/tmp/scenario OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl=self)

# as_user VERDICT STATUS ARGUMENT...: expect_verdict, as an ordinary user.
as_user() { RUN_AS="${NOBODY[*]} ${USER_ENV[*]}" expect_verdict "$@"; }

# As payload_frames, for link-local addresses; after up, for IPv4 too.
ipv6_payload() {
	if [ -n "${AFTER_UP:-}" ]; then
		"$@"
	elif [ "$SOFT" = rxe ]; then
		CABLE_FILTER='ip6 and udp port 4791 and ip6[52:4] & 0xffffff != 1 and ip6[48] != 17' "$@"
	else
		CABLE_FILTER='ip6 and tcp and ip6[4:2] > ip6[52] >> 2 and ip6[40 + (ip6[52] >> 2):4] != 0x4d504120' "$@"
	fi
}

# Payload was on the cable, and so were the bytes that the report claims, but for neighbour discovery.
report_crossed() {
	local claimed
	ipv6_payload read_cable
	((a_to_b + b_to_a > 0)) || fail "no payload was on the cable"
	read -ra claimed < <(gojq -r '.wire_bytes | [.a_to_b, .b_to_a] | map(. - 1000) | @tsv' report.json)
	crossed "${claimed[@]}"
}

# does_not_cross ARGUMENT...: run gives up on a command that hangs when it is told to end.
does_not_cross() {
	rm -f report.json
	watch_cable
	PROGRAM_LIMIT=${HANG_LIMIT:-20} QUIET=1 attempt "${NOBODY[@]}" "${USER_ENV[@]}" fi_loopnic run --json=report.json "$@"
	((status)) || fail "it should not pass"
	json '.verdict != "crossed"' report.json
	ipv6_payload cable_idle
}

pinned_crosses() {
	QUIET=1 as_user crossed 0 --pin "$@"
	report_crossed
}

# table_rows PATTERN: "PROGRAM|ARGUMENTS AFTER --pin|RESULT" for this kind of device.
# A row whose command says PROGRAM stands for each program that it lists.
table_rows() {
	awk -F ' [|] ' -v pattern="^($1)" -v column="$([ "$SOFT" = rxe ] && echo 3 || echo 4)" '
		$2 ~ /^.fi_loopnic run --pin / {
			count = $2 ~ /PROGRAM/ ? split(substr($1, 3), programs, ", ") : split(substr($1, 3), programs, "|")
			for (i = 1; i <= count; i++) {
				arguments = substr($2, 23, length($2) - 23)
				sub(/PROGRAM/, programs[i], arguments)
				if (programs[i] ~ pattern) print programs[i] "|" arguments "|" substr($column, 1, 5)
			}
		}' "$SCENARIOS/../../docs/programs.md"
}

# check_rows PATTERN: each row whose program matches, and its control. All are tried.
check_rows() {
	local rows row program arguments result words failed=()
	mapfile -t rows < <(table_rows "$1")
	((${#rows[@]})) || fail "no row matches $1"
	for row in "${rows[@]}"; do
		IFS='|' read -r program arguments result <<<"$row"
		eval "words=($arguments)"
		echo "== $program on $SOFT: $result ($SECONDS s)"
		(
			if [ "$result" = cross ]; then
				with_perftest pinned_crosses "${words[@]}"
				[ -n "${AFTER_UP:-}" ] || does_not_cross "${words[@]}"
			elif [ -z "${AFTER_UP:-}" ]; then
				does_not_cross --pin "${words[@]}"
			fi
		) &
		wait $! || failed+=("$program")
	done
	((!${#failed[@]})) || fail "these rows do not hold: ${failed[*]}"
}
