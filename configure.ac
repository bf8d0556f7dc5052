# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
m4_define([loopnic_major], [0])
m4_define([loopnic_minor], [4])

AC_PREREQ([2.69])
AC_INIT([loopnic], [loopnic_major.loopnic_minor.0])
AC_CONFIG_SRCDIR([prov/loopnic/loopnic.h])
AC_CONFIG_AUX_DIR([config])
AC_CONFIG_MACRO_DIRS([config])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
# Each test's result is to show as it comes. mawk waits for a block of input, and others hold their output.
AS_CASE([$AWK], [*mawk*], [TAP_AWK="$AWK -W interactive"], [TAP_AWK="stdbuf -oL $AWK"])
AC_SUBST([TAP_AWK])
AC_PROG_SED
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install pkg-config])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing: install pkg-config])])

AC_DEFINE([LOOPNIC_MAJOR_VERSION], [loopnic_major], [The version that fi_info shows.])
AC_DEFINE([LOOPNIC_MINOR_VERSION], [loopnic_minor], [The version that fi_info shows.])

# LOOPNIC_NEED(PREFIX, MODULE, DEBIAN-PACKAGE, RPM-PACKAGE): all that is missing is named at once.
AC_DEFUN([LOOPNIC_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [
	missing_debian="$missing_debian $3"
	missing_rpm="$missing_rpm $4"])])
LOOPNIC_NEED([FABRIC], [libfabric >= 1.17], [libfabric-dev], [libfabric-devel])
LOOPNIC_NEED([VERBS], [libibverbs >= 1.11], [libibverbs-dev], [rdma-core-devel])
LOOPNIC_NEED([NL], [libnl-3.0], [libnl-3-dev], [libnl3-devel])

AC_ARG_ENABLE([tool], [AS_HELP_STRING([--disable-tool], [build the provider alone, on libfabric, rdma-core and libnl])],
	[], [enable_tool=yes])
AS_IF([test "$enable_tool" = yes], [
	LOOPNIC_NEED([RDMACM], [librdmacm], [librdmacm-dev], [rdma-core-devel])
	LOOPNIC_NEED([GENL], [libnl-genl-3.0], [libnl-genl-3-dev], [libnl3-devel])
	LOOPNIC_NEED([JSON], [jansson >= 2.13], [libjansson-dev], [jansson-devel])
	LOOPNIC_NEED([PCAP], [libpcap], [libpcap-dev], [libpcap-devel])
	LOOPNIC_NEED([TABLE], [smartcols], [libsmartcols-dev], [libsmartcols-devel])])
AM_CONDITIONAL([TOOL_ENABLED], [test "$enable_tool" = yes])

AC_ARG_ENABLE([tests], [AS_HELP_STRING([--disable-tests], [build no tests, and do without libcheck])],
	[], [enable_tests=$enable_tool])
AS_IF([test "$enable_tests:$enable_tool" = yes:no], [AC_MSG_ERROR([the tests need the tool])])
AS_IF([test "$enable_tests" = yes], [LOOPNIC_NEED([CHECK], [check >= 0.15], [check], [check-devel])])
PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [have_mpi=no])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
AM_CONDITIONAL([TESTS_ENABLED], [test "$enable_tests" = yes])

AS_IF([test -n "$missing_debian"], [AC_MSG_ERROR([libraries are missing or too old (libfabric must be 1.17 or later).
  Debian, Ubuntu: sudo apt-get install$missing_debian
  Fedora, RHEL:   sudo dnf install$missing_rpm
--disable-tests does without libcheck. --disable-tool needs only libfabric, libibverbs and libnl.])])

# LOOPNIC_CAN_LINK(CONDITIONAL, WHAT, FLAGS): the recorder's tests need programs of these kinds.
AC_DEFUN([LOOPNIC_CAN_LINK], [AC_MSG_CHECKING([for $2])
	saved_libs=$LIBS LIBS="$3 $LIBS"
	AC_LINK_IFELSE([AC_LANG_PROGRAM()], [can_link=yes], [can_link=no])
	LIBS=$saved_libs
	case $CFLAGS in *-fsanitize*) can_link=no ;; esac
	AC_MSG_RESULT([$can_link])
	AM_CONDITIONAL([$1], [test "$can_link" = yes])])
AC_SUBST([STATIC_VERBS_LIBS], [$($PKG_CONFIG --silence-errors --static --libs librdmacm libibverbs)])
LOOPNIC_CAN_LINK([HAVE_STATIC_VERBS], [static RDMA libraries], [-static $STATIC_VERBS_LIBS])
LOOPNIC_CAN_LINK([HAVE_ASAN], [AddressSanitizer], [-fsanitize=address])

AC_SEARCH_LIBS([dlsym], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])

PKG_CHECK_VAR([FABRIC_LIBDIR], [libfabric], [libdir])
AC_DEFINE_UNQUOTED([FABRIC_FOLDER], ["$FABRIC_LIBDIR"], [The folder of the libfabric that is built against.])
# libfabric does not search /usr/local. So unless a place is named, the provider is linked to from where it looks.
AS_IF([test "$prefix:$exec_prefix:$libdir" = 'NONE:NONE:${exec_prefix}/lib' && test -n "$FABRIC_LIBDIR"],
	[AC_SUBST([SEARCHED_DIR], [$FABRIC_LIBDIR/libfabric])])

AC_ARG_WITH([systemdsystemunitdir],
	[AS_HELP_STRING([--with-systemdsystemunitdir=DIR], [where the unit goes @<:@PREFIX/lib/systemd/system@:>@])],
	[systemdsystemunitdir=$withval], [systemdsystemunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdsystemunitdir])

AC_ARG_ENABLE([relocatable], [AS_HELP_STRING([--enable-relocatable],
	[find the libraries in PREFIX/lib by relative paths, so that the prefix can be moved])])
AS_IF([test "$enable_relocatable" = yes],
	[LDFLAGS="-Wl,-rpath,'\$\$ORIGIN/../lib:\$\$ORIGIN/..' $LDFLAGS"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -Wshadow -Wundef"
WARNINGS="$WARNINGS -Wformat=2 -Wno-format-nonliteral -Wmissing-prototypes -Wstrict-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
