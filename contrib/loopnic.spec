Name:           loopnic
Version:        0.4.0
Release:        1%{?dist}
Summary:        Send RDMA traffic over a loop cable on one host, and prove it
License:        BSD-2-Clause OR GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make systemd-rpm-macros
BuildRequires:  pkgconfig(libfabric) >= 1.17
BuildRequires:  pkgconfig(jansson) pkgconfig(libibverbs) pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libpcap) pkgconfig(librdmacm) pkgconfig(smartcols)
# For fi_loopnic_vm --kernel PATH.
Suggests:       busybox cpio iproute kmod qemu-system-x86-core

%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}

%description
The ofi_loopnic libfabric provider makes unmodified programs leave by one RDMA
port and enter by the other. The fi_loopnic tool finds the cable, diagnoses and
prepares the host, proves that traffic crossed, and qualifies the link.

%prep
%autosetup

%build
%configure --disable-tests --with-systemdsystemunitdir=%{_unitdir}
%make_build

%install
%make_install
rm -r %{buildroot}%{_datadir}/doc/loopnic

%files
%license COPYING
%doc CONTRIBUTING.md NEWS.md README.md docs
%{_bindir}/fi_loopnic
%{_bindir}/fi_loopnic_vm
%{_libexecdir}/loopnic/
%{_libdir}/libfabric/libloopnic-fi.so
%{_libdir}/loopnic/
%{_unitdir}/loopnic.service
%{_datadir}/bash-completion/completions/fi_loopnic
%{_mandir}/man[157]/fi_*loopnic*

%changelog
* Sun Jan 03 2027 loopnic maintainers <maintainers@loopnic.invalid>
- NEWS.md lists the changes of each release.
