# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash disable=SC2016
# on Debian 13, the manual's steps build from source and the Debian package, and the RPM builds
provide_debian from_source
for heading in Install 'As a Debian package'; do
	as_debian_root "cd /home/user/from_source; sudo() { \"\$@\"; }; apt-get() { command apt-get -qqy \"\$@\"; }; apt-get update
		$(readme_block "$heading")
		fi_loopnic --version"
	as_debian_root 'cd /home/user/from_source; if [ -d build ]; then make -s -C build uninstall; rm -r build; fi'
done
as_debian_root 'dpkg --purge loopnic'

provide_debian rpm
in_debian_install rpm
# Debian's rpm knows of no installed package, so the build cannot check its BuildRequires.
as_debian_user 'cd rpm; ./autogen.sh; ./configure --quiet; make -s dist
	rpmbuild --quiet --nodeps -bb --define "_sourcedir $PWD" --define "_topdir $PWD/rpm" contrib/loopnic.spec >build.log 2>&1 ||
		{ tail -n 30 build.log; exit 1; }
	rpm -qlp rpm/RPMS/*/loopnic-[0-9]*.rpm' >files
contains files '/libfabric/libloopnic-fi.so$'
contains files '/man1/fi_loopnic-run.1'
