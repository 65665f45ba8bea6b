PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
OBJCOPY ?= objcopy
CFLAGS ?= -O2
WARNINGS := -std=c99 -Wall -Wextra -Wpedantic -Wconversion

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
SONAME := libgresky.so.0
SHARED := libgresky.so.$(VERSION)
STATIC_NEEDS := -lpthread -ldl -lm
RELEASE := $(or $(CARGO_TARGET_DIR),target)/release
SOURCES := Cargo.toml Cargo.lock build.rs $(shell find src demo -type f)

.PHONY: all demo test lint bench install header abi-baseline clean
.DELETE_ON_ERROR:
# Both cargo builds write to one folder.
.NOTPARALLEL:

all: build/bin/gresky build/lib/libgresky.so build/lib/libgresky.a

build/bin/gresky: $(SOURCES)
	$(CARGO) build --release --locked --bin gresky
	install -D $(RELEASE)/gresky $@

build/lib/libgresky.so: $(SOURCES)
	$(CARGO) rustc --release --locked --lib --crate-type cdylib,staticlib --no-default-features \
		-- -C link-arg=-Wl,-soname,$(SONAME)
	install -D $(RELEASE)/libgresky.so build/lib/$(SHARED)
	install -D -m 644 $(RELEASE)/libgresky.a build/rust.a
	ln -sf $(SHARED) build/lib/$(SONAME)
	ln -sf $(SONAME) $@

# One object in which only gresky_* is global, so that it links beside other Rust libraries.
build/lib/libgresky.a: build/lib/libgresky.so
	$(LD) -r --gc-sections --force-group-allocation -o build/gresky.o build/rust.a \
		$$(nm -D --defined-only $< | sed 's/.* /-u /')
	$(OBJCOPY) --wildcard --keep-global-symbol='gresky_*' --strip-debug -R .llvmbc -R .llvmcmd build/gresky.o
	rm -f $@
	$(AR) rcs $@ build/gresky.o

build/examples/%: examples/%.c include/gresky.h build/lib/libgresky.so
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -Iinclude $< -Lbuild/lib -lgresky -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# The example cluster has a fault on purpose, so the checks exit with 1.
demo: all build/examples/count build/examples/validate
	@printf '\n== A C program counts GPUs (examples/count.c)\n'
	@build/examples/count cpu=8,mem=64G,gres/gpu:a100=2,gres/gpu=2 'gpu:h100:4(S:0-1)' 0,2,3
	@printf '\n== A C program validates a node (examples/validate.c)\n'
	@build/examples/validate demo demo/gpu01.json; test $$? -eq 1
	@printf '\n== gresky check --demo\n'
	@build/bin/gresky check --demo; test $$? -eq 1

test:
	tests/run

lint:
	tests/run lint

bench:
	tests/run bench

install: all
	install -D build/bin/gresky $(DESTDIR)$(PREFIX)/bin/gresky
	install -D -m 644 include/gresky.h $(DESTDIR)$(PREFIX)/include/gresky.h
	install -D build/lib/$(SHARED) $(DESTDIR)$(LIBDIR)/$(SHARED)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libgresky.so
	install -m 644 build/lib/libgresky.a $(DESTDIR)$(LIBDIR)
	$(FILL) packaging/gresky.pc.in | install -D -m 644 /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/gresky.pc

FILL = sed -e 's|@PREFIX@|$(abspath $(PREFIX))|g; s|@LIBDIR@|$(abspath $(LIBDIR))|g' \
	-e 's|@VERSION@|$(VERSION)|; s|@STATIC_NEEDS@|$(STATIC_NEEDS)|'

# Rewrites include/gresky.h and docs/rules.md from the code.
header:
	GRESKY_REWRITE=1 $(CARGO) test --test suite generated_files

abi-baseline: build/lib/libgresky.so
	c_tests/abi --write

clean:
	rm -rf build
	$(CARGO) clean
