# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# a boot that hangs is ended at its own deadline and made again, and the command runs once
# With -S, QEMU never starts the guest's processors. The file "hangs" counts the boots that are to hang.
mkdir bin
cat >bin/qemu-system-x86_64 <<END
#!/bin/bash
left=\$(<"$PWD/hangs")
echo \$((left - 1)) >"$PWD/hangs"
((left <= 0)) || set -- -S "\$@"
exec $(command -v qemu-system-x86_64) "\$@"
END
chmod +x bin/*
PATH=$PWD/bin:$PATH

echo 1 >hangs
exits 7 --boot-timeout 40 -- sh -c 'echo ran >>runs; exit 7'
contains err 'did not begin its command within 40 s; booting again'
[ "$(<runs)" = ran ]

echo 3 >hangs
exits 125 --boot-timeout 1 -- true
contains err 'within 1 s; --boot-timeout gives it longer'
[ "$(<hangs)" = 0 ]
nothing_is_left
