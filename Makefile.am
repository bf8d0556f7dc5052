# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
ACLOCAL_AMFLAGS = -I config

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/include $(FABRIC_CFLAGS) $(VERBS_CFLAGS) $(RDMACM_CFLAGS) $(NL_CFLAGS)
ARFLAGS = cr
AM_CFLAGS = -std=gnu11 -fvisibility=hidden -ffunction-sections $(WARNINGS)

noinst_LTLIBRARIES =
noinst_PROGRAMS =
preloaddir = $(pkglibdir)
vmdir = $(pkglibexecdir)
EXTRA_DIST = autogen.sh contrib debian quickstart

include src/Makefile.include
include prov/loopnic/Makefile.include
dist_man_MANS = man/fi_ofi_loopnic.7

if TOOL_ENABLED
include preload/Makefile.include
include util/Makefile.include
include vm/Makefile.include
dist_man_MANS += \
	man/fi_loopnic-calibrate.1 \
	man/fi_loopnic-compare.1 \
	man/fi_loopnic-doctor.1 \
	man/fi_loopnic-down.1 \
	man/fi_loopnic-files.5 \
	man/fi_loopnic-findings.7 \
	man/fi_loopnic-judge.1 \
	man/fi_loopnic-list.1 \
	man/fi_loopnic-run.1 \
	man/fi_loopnic-snapshot.1 \
	man/fi_loopnic-test.1 \
	man/fi_loopnic-up.1 \
	man/fi_loopnic-verdicts.7 \
	man/fi_loopnic.1 \
	man/fi_loopnic_vm.1

completiondir = $(datadir)/bash-completion/completions
completion_DATA = generated/completion/fi_loopnic
systemdsystemunit_DATA = generated/loopnic.service
bin_SCRIPTS = generated/fi_loopnic_vm
pkglibexec_SCRIPTS = generated/slurm_health_check
endif

include fabtests/Makefile.include

dist_doc_DATA = CONTRIBUTING.md NEWS.md README.md
guidedir = $(docdir)/docs
dist_guide_DATA = $(wildcard $(srcdir)/docs/*.md) docs/report.png
CLEANFILES = $(completion_DATA) $(systemdsystemunit_DATA) $(bin_SCRIPTS) $(pkglibexec_SCRIPTS)

fill_in = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(SED) -e 's|[@]bindir@|$(bindir)|' -e 's|[@]vmdir@|$(vmdir)|' \
		-e "s|[@]vmdir_from_bindir@|$$(realpath -ms --relative-to='$(bindir)' '$(vmdir)')|" $< >$@

generated/completion/fi_loopnic: contrib/fi_loopnic.bash
	$(fill_in)

generated/loopnic.service: contrib/loopnic.service.in Makefile
	$(fill_in)

generated/slurm_health_check: contrib/slurm_health_check.in Makefile
	$(fill_in) && chmod +x $@

generated/fi_loopnic_vm: vm/fi_loopnic_vm Makefile
	$(fill_in) && chmod +x $@

# Empty if a prefix was named, which may be as late as "make install prefix=DIR".
provider_link = $(if $(filter /usr/local/lib,$(libdir)),$(filter-out $(providerdir)/%,$(SEARCHED_DIR:%=%/libloopnic-fi.so)))

# Nothing links to these libraries, so libtool's archives are of no use.
install-data-hook:
	rm -f '$(DESTDIR)$(providerdir)/libloopnic-fi.la' '$(DESTDIR)$(preloaddir)/libloopnic-preload.la' \
		'$(DESTDIR)$(preloaddir)/libloopnic-pin.la'
	test -z '$(provider_link)' || { $(MKDIR_P) '$(DESTDIR)$(SEARCHED_DIR)' && \
		ln -sf '$(providerdir)/libloopnic-fi.so' '$(DESTDIR)$(provider_link)'; }
	@test -n '$(provider_link)' || test '$(providerdir)' = '$(FABRIC_LIBDIR)/libfabric' || printf '%s\n' '' \
		'libfabric does not search this prefix. For programs that fi_loopnic does not start:' \
		'    export FI_PROVIDER_PATH=$(providerdir)' ''

uninstall-hook:
	test -z '$(provider_link)' || test ! -L '$(DESTDIR)$(provider_link)' || rm '$(DESTDIR)$(provider_link)'
	rm -f '$(DESTDIR)$(providerdir)/libloopnic-fi.so' '$(DESTDIR)$(preloaddir)/libloopnic-preload.so' \
		'$(DESTDIR)$(preloaddir)/libloopnic-pin.so'
	for folder in '$(vmdir)' '$(guidedir)' '$(docdir)' '$(providerdir)' '$(preloaddir)'; do \
		rmdir "$(DESTDIR)$$folder" 2>/dev/null || true; \
	done
