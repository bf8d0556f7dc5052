# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# The words that these tests are written in. Any command that fails ends the test.
set -eEu -o pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

fail() { echo "FAILED: $*" >&2 && exit 1; }
skip() { echo "$*" && exit 77; }

# exits, contains, lacks and json are those of the scenarios.
# shellcheck source=fabtests/scenarios/lib/programs.sh
. "$TOP/fabtests/scenarios/lib/programs.sh"

subcommands() { fi_loopnic --help | sed -n 's/^  \([a-z]*\) .*/\1/p'; }
# options_in FILE: those that a help text lists.
options_in() { sed -n 's/^  \(-h, \)\?\(--[a-z-]*\).*/\2/p' "$1"; }
