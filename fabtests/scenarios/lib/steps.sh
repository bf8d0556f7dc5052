# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# The words that scenarios are written in. Any command that fails ends the scenario.
set -eEu -o pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

A=192.168.1.100 B=192.168.1.200
LINK_LOCAL_A=fe80::5054:ff:fe00:a LINK_LOCAL_B=fe80::5054:ff:fe00:b
LAYER='verbs;ofi_loopnic'
MIB=1048576
NOBODY=(setpriv --reuid=65534 --regid=65534 --clear-groups)

export FI_PROVIDER_PATH=$PREFIX/lib/libfabric

fail() {
	echo "FAILED: $*" >&2
	exit 1
}

skip() {
	echo "$*" >/tmp/scenario.skipped
	exit 77
}

# need PROGRAM WHERE_FROM
need() { command -v "$1" >/dev/null || skip "$1 is not on PATH; it comes with $2"; }

# shellcheck source=fabtests/scenarios/lib/rig.sh
. "$SCENARIOS/lib/rig.sh"
# shellcheck source=fabtests/scenarios/lib/cable.sh
. "$SCENARIOS/lib/cable.sh"
# shellcheck source=fabtests/scenarios/lib/programs.sh
. "$SCENARIOS/lib/programs.sh"
# shellcheck source=fabtests/scenarios/lib/verdicts.sh
. "$SCENARIOS/lib/verdicts.sh"
# shellcheck source=fabtests/scenarios/lib/pinned.sh
. "$SCENARIOS/lib/pinned.sh"
# shellcheck source=fabtests/scenarios/lib/workloads.sh
. "$SCENARIOS/lib/workloads.sh"
# shellcheck source=fabtests/scenarios/lib/doctor.sh
. "$SCENARIOS/lib/doctor.sh"
# shellcheck source=fabtests/scenarios/lib/cards.sh
. "$SCENARIOS/lib/cards.sh"
# shellcheck source=fabtests/scenarios/lib/groups.sh
. "$SCENARIOS/lib/groups.sh"
# shellcheck source=fabtests/scenarios/lib/macs.sh
. "$SCENARIOS/lib/macs.sh"
# shellcheck source=fabtests/scenarios/lib/figures.sh
. "$SCENARIOS/lib/figures.sh"
