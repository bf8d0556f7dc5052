# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a link-local address that is not the MAC one gives default-gid and a GID that works
rig rxe
quiet_doctor
replace_link_local
pingpong=(fi_loopnic run --pair -- ibv_rc_pingpong -n 100 -d '{dev}')

attempt "${pingpong[@]}" -g 0
contains err 'RTR'

finds default-gid
index=$(gojq -r '.findings[0].message | capture("GID index (?<n>[0-9]+) works").n' out)
watch_cable
exits 0 "${pingpong[@]}" -g "$index"
crossed $((100 * 4096))

apply_fix
cured default-gid
watch_cable
exits 0 "${pingpong[@]}" -g 0
crossed $((100 * 4096))
