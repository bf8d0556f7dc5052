# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# Packages from conda-forge, kept in the rig's cache.

conda=$(command -v micromamba || command -v mamba || command -v conda) ||
	{ echo "$0: this takes packages from conda-forge; install micromamba" >&2 && exit 2; }

# conda_prefix NAME PACKAGE...: prints a prefix that has them.
conda_prefix() {
	local prefix=${LOOPNIC_VM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/loopnic}/$1
	[ -s "$prefix/conda-meta/history" ] ||
		"$conda" create -qy -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2 || return
	echo "$prefix"
}
