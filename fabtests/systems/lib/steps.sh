# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# The words that these cases are written in. Any command that fails ends the case.
set -eEu -o pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
unset "${!FI_@}" "${!LOOPNIC_@}"
export LOOPNIC_VM_CACHE=$SCRATCH/cache
# shellcheck source=fabtests/lib/packages.sh
. "$TOP/fabtests/lib/packages.sh"
# shellcheck source=fabtests/lib/conda.sh
. "$TOP/fabtests/lib/conda.sh"

NOBODY=(setpriv --reuid=65534 --regid=65534 --clear-groups)
DEBIAN=$SCRATCH/debian-13

fail() { echo "FAILED: $*" >&2 && exit 1; }
contains() { grep -qE -- "$2" "$1" || { tail "$1" && fail "$1 lacks: $2"; }; }
clone() { git clone -q "file://$TOP" "$1"; }

# readme_block HEADING: the commands of the first block under it, in the README or the page on installs.
readme_block() {
	awk -v heading="$1" '/^#+ / && !open { here = $0 ~ "^#+ " heading "$" }
		/^```/ { open = !open; if (here && !open) exit; next } here && open { sub(/^\$ /, ""); print }' "$TOP/README.md" "$TOP/docs/install.md"
}

# crosses_from PREFIX [VM_OPTION]...: a transfer by that installation is on the rig's cable.
crosses_from() {
	rm -rf captures
	PATH=$1/bin:$PATH "$1/bin/fi_loopnic_vm" --captures captures --capture-bytes 1500 "${@:2}" -- \
		fi_loopnic run --pair -- fi_pingpong -e msg -S 65536 -I 16
	(($(stat -c %s captures/cable0.pcap) > 2 * 16 * 65536)) || fail "the cable was idle"
}

# In a mount namespace of its own, so that no mount outlives the command.
as_debian_root() { # SCRIPT
	# shellcheck disable=SC2016 # the inner shell expands them
	unshare --mount sh -ec 'mount --bind "$0" "$0"; mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
		mount --rbind /sys "$0/sys"; exec chroot "$0" "$@"' "$DEBIAN" \
		env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive bash -ec "$1"
}

as_debian_user() { # SCRIPT
	as_debian_root "cd /home/user; exec setpriv --reuid=user --regid=user --init-groups env HOME=/home/user PATH=/usr/bin bash -eo pipefail -c ${1@Q}"
}

# A least Debian 13 with no sudo, and a user with a clone in ~/NAME. The cases share the root.
provide_debian() { # NAME
	if [ ! -e "$DEBIAN/home/user" ]; then
		install_missing debootstrap
		debootstrap --variant=minbase trixie "$DEBIAN" >debootstrap.log
		sed 's/ trixie / trixie-backports /' "$DEBIAN/etc/apt/sources.list" >"$DEBIAN/etc/apt/sources.list.d/backports.list"
		clone "$DEBIAN/root/loopnic"
		as_debian_root 'apt-get update -qq; /root/loopnic/quickstart prepare; useradd -m user'
	fi
	clone "$DEBIAN/home/user/$1"
	as_debian_root 'chown -R user: /home/user'
}

in_debian_install() { as_debian_root "apt-get update -qq; apt-get install -qqy --no-install-recommends $* >/dev/null"; }
