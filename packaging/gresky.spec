# Packs the files that packaging/build has staged.
%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
%global _binary_payload w6.xzdio
%global _build_id_links none
%global debug_package %{nil}
%global __os_install_post %{nil}

Name: gresky
Version: %{version}
Release: 1
Summary: %{summary}
License: MIT

%description
%{about}

%install
cp -a %{staged}/. %{buildroot}

%files
/usr/bin/gresky
/usr/include/gresky.h
/usr/lib/systemd/system/*
/usr/lib64/libgresky.*
/usr/lib64/pkgconfig/gresky.pc
/usr/libexec/gresky
/usr/share/bash-completion/completions/gresky
/usr/share/fish/vendor_completions.d/gresky.fish
/usr/share/zsh/site-functions/_gresky
%doc /usr/share/doc/gresky
%doc /usr/share/man/man1/*
