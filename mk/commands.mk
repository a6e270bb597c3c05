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
	-D_FILE_OFFSET_BITS=64 -Ilib -DGEMCRYPT_VERSION='"$(GEMCRYPT_VERSION)"' \
	$(CPPFLAGS) $(CFLAGS)

# $(call link-command,PKG-CONFIG NAMES,DEBIAN PACKAGES) is the recipe for a command in C.
define link-command
@pkg-config --exists $(1) || { echo "On Debian: apt-get install pkgconf $(2)" >&2; exit 1; }
$(CC) $(COMMAND_CFLAGS) $$(pkg-config --cflags $(1)) $(LDFLAGS) -o $@ $(filter %.c,$^) \
	$(filter %.a,$^) $$(pkg-config --libs $(1))
endef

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
