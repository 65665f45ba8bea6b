PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
BUILD ?= build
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

.PHONY: all demo test lint bench install spank install-spank wheel deb rpm header abi-baseline clean
.DELETE_ON_ERROR:
# The cargo builds write to one folder.
.NOTPARALLEL:

all: $(BUILD)/bin/gresky $(BUILD)/lib/libgresky.so $(BUILD)/lib/libgresky.a

$(BUILD)/bin/gresky: $(SOURCES)
	$(CARGO) build --release --locked --bin gresky
	install -D $(RELEASE)/gresky $@

$(BUILD)/lib/libgresky.so: $(SOURCES)
	$(CARGO) rustc --release --locked --lib --crate-type cdylib,staticlib --no-default-features \
		-- -C link-arg=-Wl,-soname,$(SONAME)
	install -D $(RELEASE)/libgresky.so $(@D)/$(SHARED)
	install -D -m 644 $(RELEASE)/libgresky.a $(BUILD)/rust.a
	ln -sf $(SHARED) $(@D)/$(SONAME)
	ln -sf $(SONAME) $@

# One object in which only gresky_* is global, so that it links beside other Rust libraries.
$(BUILD)/lib/libgresky.a: $(BUILD)/lib/libgresky.so
	$(LD) -r --gc-sections --force-group-allocation -o $(BUILD)/gresky.o $(BUILD)/rust.a \
		$$(nm -D --defined-only $< | sed 's/.* /-u /')
	$(OBJCOPY) --wildcard --keep-global-symbol='gresky_*' --strip-debug -R .llvmbc -R .llvmcmd $(BUILD)/gresky.o
	rm -f $@
	$(AR) rcs $@ $(BUILD)/gresky.o

$(BUILD)/examples/%: examples/%.c include/gresky.h $(BUILD)/lib/libgresky.so
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) $(CFLAGS) -Iinclude $< -L$(BUILD)/lib -lgresky -Wl,-rpath,'$$ORIGIN/../lib' -o $@

# The example cluster has a fault on purpose, so the checks exit with 1.
demo: all $(BUILD)/examples/count $(BUILD)/examples/validate
	@printf '\n== A C program counts GPUs (examples/count.c)\n'
	@$(BUILD)/examples/count cpu=8,mem=64G,gres/gpu:a100=2,gres/gpu=2 'gpu:h100:4(S:0-1)' 0,2,3
	@printf '\n== A C program validates a node (examples/validate.c)\n'
	@$(BUILD)/examples/validate demo demo/gpu01.json; test $$? -eq 1
	@printf '\n== gresky check --demo\n'
	@$(BUILD)/bin/gresky check --demo; test $$? -eq 1
	@set -e; for command in 'free -p gpu' 'report top-users' 'alert --low-gpu-efficiency'; do \
		printf '\n== gresky %s --demo\n' "$$command"; TZ=UTC $(BUILD)/bin/gresky $$command --demo; \
	done

test:
	tests/run

lint bench:
	tests/run $@

TO := $(DESTDIR)$(PREFIX)
PUT := install -D -m 644
FILL := sed -e 's|@PREFIX@|$(abspath $(PREFIX))|g; s|@LIBDIR@|$(abspath $(LIBDIR))|g' \
	-e 's|@VERSION@|$(VERSION)|; s|@STATIC_NEEDS@|$(STATIC_NEEDS)|'
# Slurm gives hooks no LD_LIBRARY_PATH, so they find the library from their own place.
HOOKS_TO_LIBDIR = $(shell realpath -ms --relative-to=$(PREFIX)/libexec/gresky $(LIBDIR))

install: all
	install -D $(BUILD)/bin/gresky $(TO)/bin/gresky
	$(PUT) include/gresky.h $(TO)/include/gresky.h
	install -D $(BUILD)/lib/$(SHARED) $(DESTDIR)$(LIBDIR)/$(SHARED)
	ln -sf $(SHARED) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libgresky.so
	$(PUT) $(BUILD)/lib/libgresky.a $(DESTDIR)$(LIBDIR)
	$(FILL) packaging/gresky.pc.in | $(PUT) /dev/stdin $(DESTDIR)$(LIBDIR)/pkgconfig/gresky.pc
	set -e; for unit in gresky-check.service gresky-sample.service; do \
		$(FILL) packaging/$$unit.in | $(PUT) /dev/stdin $(TO)/lib/systemd/system/$$unit; \
	done
	set -e; work=$$(mktemp -d); trap 'rm -r "$$work"' EXIT; \
	for hook in prolog epilog; do \
		$(CC) $(WARNINGS) $(CFLAGS) -Iinclude examples/$$hook.c -ldl -Wl,-rpath,'$$ORIGIN/$(HOOKS_TO_LIBDIR)' \
			-o "$$work/$$hook"; \
	done; \
	$(FILL) packaging/health-check.in >"$$work/health-check"; \
	$(call replace,"$$work/prolog" "$$work/epilog" "$$work/health-check",$(TO)/libexec/gresky); \
	$(BUILD)/bin/gresky man "$$work"; \
	$(PUT) -t $(TO)/share/man/man1 "$$work"/*.1
	$(BUILD)/bin/gresky completions bash | $(PUT) /dev/stdin $(TO)/share/bash-completion/completions/gresky
	$(BUILD)/bin/gresky completions zsh | $(PUT) /dev/stdin $(TO)/share/zsh/site-functions/_gresky
	$(BUILD)/bin/gresky completions fish | $(PUT) /dev/stdin $(TO)/share/fish/vendor_completions.d/gresky.fish
	$(PUT) -t $(TO)/share/doc/gresky README.md CHANGELOG.md LICENSE packaging/gresky.yaml
	$(PUT) -t $(TO)/share/doc/gresky/docs docs/*.*
	$(PUT) -t $(TO)/share/doc/gresky/examples examples/*.*

# Copies files beside their place and renames them, so that a job that starts meanwhile never finds a hook missing.
replace = install -D -t $(2)/.new $(1) && mv -f $(2)/.new/* $(2) && rmdir $(2)/.new

# For the Slurm whose headers are installed, or those in SLURM_INCLUDE.
spank:
	$(CARGO) build --release --locked -p gresky-spank
	install -D $(RELEASE)/libgresky_spank.so $(BUILD)/lib/gresky/spank.so

$(BUILD)/lib/gresky/spank.so:
	$(MAKE) spank

install-spank: $(BUILD)/lib/gresky/spank.so
	$(call replace,$<,$(DESTDIR)$(LIBDIR)/gresky)

wheel deb rpm:
	packaging/build $@ $(VERSION)

# Rewrites include/gresky.h and docs/rules.md from the code.
header:
	GRESKY_REWRITE=1 $(CARGO) test --test suite generated_files

abi-baseline: $(BUILD)/lib/libgresky.so
	c_tests/abi --write

clean:
	rm -rf build dist
	$(CARGO) clean
