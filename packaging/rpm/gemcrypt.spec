# SPDX-License-Identifier: GPL-2.0-only
#
# For Fedora, RHEL and openSUSE. "make rpm" defines gemcrypt_version.

%global debug_package %{nil}
# Link-time optimization would let the compiler use vector registers beside the assembly.
%global _lto_cflags %{nil}

Name:           gemcrypt
Version:        %{gemcrypt_version}
Release:        1%{?dist}
Summary:        Wide-block and committing ciphers for Linux
License:        GPL-2.0-only
Source0:        gemcrypt-%{version}.tar
BuildRequires:  gcc make
BuildRequires:  pkgconfig(blkid) pkgconfig(devmapper) pkgconfig(json-c)
BuildRequires:  pkgconfig(libcrypto) pkgconfig(libcryptsetup)
BuildRequires:  pkgconfig(com_err) pkgconfig(ext2fs) pkgconfig(libarchive)
BuildRequires:  pkgconfig(libargon2) pkgconfig(libprotobuf-c) /usr/bin/protoc-c

%description
gemcrypt adds the wide-block ciphers KohiNoor and DaryaiNoor, and AEADs that
commit to their key, to the kernel's crypto API, for dm-crypt and AF_ALG.

%package dkms
Summary:        Wide-block and committing ciphers for Linux (DKMS source)
Requires:       dkms findutils gawk gcc kmod make util-linux
Requires(pre):  dkms
Requires(preun): dkms
Recommends:     gemcrypt-tools openssl

%description dkms
Builds the gemcrypt module for every kernel that has its headers installed, and
adds it to dracut's images.

%package tools
Summary:        Wide-block and committing ciphers for Linux (commands)
Recommends:     cryptsetup kmod

%description tools
gemcrypt-volume makes and opens KC-XAES volumes. gemcrypt-check tells, before a
reboot, whether each kernel will open your volumes. gemcrypt-rescue reads them
with no module and no root. This package also holds the manual.

Built with a libcryptsetup older than 2.6, it lacks gemcrypt-volume, and with
one older than 2.4, gemcrypt-rescue too.

%package rescue-files
Summary:        Wide-block and committing ciphers for Linux (fscrypt recovery)

%description rescue-files
gemcrypt-rescue-files reads an fscrypt directory that is encrypted with KohiNoor
or DaryaiNoor from an ext4 device or image, on any kernel, and writes its files
to a tar archive. It needs no other gemcrypt package.

%package -n libgemcrypt1
Summary:        Wide-block and committing ciphers for Linux (shared library)

%description -n libgemcrypt1
The ciphers of the gemcrypt module, for programs. It needs no module.

%package -n libgemcrypt-devel
Summary:        Wide-block and committing ciphers for Linux (development files)
Requires:       libgemcrypt1%{?_isa} = %{version}-%{release}

%description -n libgemcrypt-devel
The header, the pkg-config file and an example for libgemcrypt.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build tools lib
# Scriptlets run while the packages' files are absent, so each carries what it sources.
for name in dkms-pre dkms-posttrans dkms-preun dkms-postun tools-posttrans tools-preun; do
	echo "set -- $name \$1" >build/$name
	packaging/assemble.sh packaging/rpm/scriptlet.sh | sed 's/%%/&&/g' >>build/$name
done

%install
# Which commands there are depends on libcryptsetup. rpm will compress their man pages.
make stage-tools DESTDIR=%{buildroot} PREFIX=/usr WITHOUT=rescue-files
find %{buildroot} -mindepth 1 -name initramfs-tools -prune -o ! -type d -printf '/%%P\n' \
	-o -name '*gemcrypt*' -printf '%%%%dir /%%P\n' | sed '\|/man/|s/$/*/' >build/tools-files
make stage-tools stage-dkms install-lib DESTDIR=%{buildroot} PREFIX=/usr LIBDIR=%{_libdir}
rm -r %{buildroot}/usr/share/initramfs-tools
# rpm finds what a library provides only if it is executable.
chmod 755 %{buildroot}%{_libdir}/libgemcrypt.so.1

%pre dkms -f build/dkms-pre
%posttrans dkms -f build/dkms-posttrans
%preun dkms -f build/dkms-preun
%postun dkms -f build/dkms-postun
%posttrans tools -f build/tools-posttrans
%preun tools -f build/tools-preun
%post -n libgemcrypt1 -p /sbin/ldconfig
%postun -n libgemcrypt1 -p /sbin/ldconfig

%files dkms
%license COPYING
/usr/src/gemcrypt-%{version}
/usr/share/gemcrypt
/usr/libexec/gemcrypt-dkms
/usr/lib/dracut/modules.d/90gemcrypt

%files tools -f build/tools-files
%license COPYING
%doc Documentation/* commands/examples/kcapi-example.c

%files rescue-files
%license COPYING
/usr/bin/gemcrypt-rescue-files
/usr/share/man/man1/gemcrypt-rescue-files.1*

%files -n libgemcrypt1
%license COPYING
%{_libdir}/libgemcrypt.so.1

%files -n libgemcrypt-devel
%doc commands/examples/seal-example.c
/usr/include/gemcrypt.h
%{_libdir}/libgemcrypt.so
%{_libdir}/pkgconfig/gemcrypt.pc
