# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# actionlint finds no fault in the project's workflow, nor in that of the CI guide
prefix=$(conda_prefix actionlint actionlint shellcheck)
awk '/^```/ { here = $0 == "```yaml" && !seen++; next } here' "$TOP/docs/ci.md" >guide.yml
contains guide.yml '^jobs:'
PATH=$prefix/bin:$PATH actionlint "$TOP"/.github/workflows/*.yml guide.yml
