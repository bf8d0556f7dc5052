# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
ACLOCAL_AMFLAGS = -I config

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(FABRIC_CFLAGS) $(VERBS_CFLAGS) $(NL_CFLAGS)
AM_CFLAGS = -std=gnu11 -fvisibility=hidden -ffunction-sections $(WARNINGS)

noinst_LTLIBRARIES =
noinst_PROGRAMS =
CLEANFILES =
EXTRA_DIST = autogen.sh

include prov/Makefile.include
include util/Makefile.include
include fabtests/Makefile.include
