# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# both of the README's commands pass on Debian 13 as an ordinary user, with no sudo and no lists of apt
provide_debian loopnic
as_debian_root 'rm -rf /var/lib/apt/lists/*; ! command -v sudo'

as_debian_user 'loopnic/quickstart'
as_debian_user 'loopnic/quickstart check' | tee check.log
grep -E '^[0-9]+ passed' check.log | sed 's/^/measured: /'
