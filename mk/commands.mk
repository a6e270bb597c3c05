# SPDX-License-Identifier: GPL-2.0-only
#
# The commands for users.  Each folder's command.mk has the rule for build/gemcrypt-FOLDER.  Its
# man page says where it is installed: section 1 in bin, and section 8 in sbin.

# Where libcryptsetup is too old for a command, all else is built and installed without it.
LIBCRYPTSETUP_rescue = 2.4
LIBCRYPTSETUP_volume = 2.6
LEFT_OUT := $(foreach name,rescue volume,$(shell \
	pkg-config --exists 'libcryptsetup < $(LIBCRYPTSETUP_$(name))' 2>/dev/null && echo $(name)))
say-left-out = $(foreach name,$(LEFT_OUT),echo "gemcrypt-$(name) is left out: it needs libcryptsetup \
	$(LIBCRYPTSETUP_$(name)), and this is $$(pkg-config --modversion libcryptsetup)." >&2;) true

# A package sets this to the folders of the commands that another package has.
WITHOUT =
COMMAND_FOLDERS = $(filter-out $(addprefix commands/,$(LEFT_OUT) $(WITHOUT)),$(wildcard commands/*))
COMMAND_PAGES = $(wildcard $(COMMAND_FOLDERS:=/gemcrypt-*.[18]))
COMMAND_CFLAGS = -std=gnu11 -O2 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE \
	-D_FILE_OFFSET_BITS=64 -ffunction-sections -iquote commands -Ilib \
	-DGEMCRYPT_VERSION='"$(GEMCRYPT_VERSION)"' $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS)

LIBRARIES = libcryptsetup devmapper blkid json-c libcrypto ext2fs com_err libarchive libargon2 \
	libprotobuf-c
LIBRARY_PACKAGES = libcryptsetup-dev libdevmapper-dev libblkid-dev libjson-c-dev libssl-dev \
	libext2fs-dev libarchive-dev libargon2-dev libprotobuf-c-dev
# This runs pkg-config only once, and only if something is compiled.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(shell $(library-cflags)))$(or $(LIBRARY_CFLAGS), \
	$(error On Debian: apt-get install pkgconf $(LIBRARY_PACKAGES)))
library-cflags = pkg-config --cflags $(LIBRARIES) && \
	echo -DLIBCRYPTSETUP_MINOR=$$(pkg-config --modversion libcryptsetup | cut -d . -f 2)

# $(call objects,FOLDERS IN commands)
objects = $(patsubst %.c,build/%.o,$(wildcard $(1:%=commands/%/*.c)))

build/commands/util/options.o: VERSION
build/commands/%.o: commands/%.c
	@mkdir -p $(@D)
	$(CC) $(COMMAND_CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard build/commands/*/*.d)

# $(call link-command,PKG-CONFIG NAMES) is the recipe for a command in C.  It keeps only the
# functions that are called, so gemcrypt-rescue has none that writes to a volume.
link-command = $(CC) $(COMMAND_CFLAGS) $(LDFLAGS) -Wl,--gc-sections -o $@ $^ \
	$$(pkg-config --libs $(1)) -pthread

.PHONY: tools stage-tools

tools: $(addprefix build/,$(basename $(notdir $(COMMAND_PAGES)))) ## build the commands in build/
	@$(say-left-out)

stage-tools: tools
	for page in $(COMMAND_PAGES); do \
		section=$${page##*.} name=$$(basename $${page%.*}); \
		case $$section in 1) bin=bin ;; *) bin=sbin ;; esac; \
		install -D build/$$name $(DESTDIR)$(PREFIX)/$$bin/$$name && \
		install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man$$section $$page || exit; \
	done

include $(wildcard $(COMMAND_FOLDERS:=/command.mk))
