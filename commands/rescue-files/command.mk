# SPDX-License-Identifier: GPL-2.0-only

RESCUE_FILES_PROTO = build/rescue-files/metadata.pb-c

build/gemcrypt-rescue-files: $(call objects,util rescue-files) build/commands/disk/guard.o \
		build/commands/disk/stack.o $(RESCUE_FILES_PROTO).c build/native/libgemcrypt.a
	$(call link-command,ext2fs com_err libarchive libargon2 libprotobuf-c libcryptsetup blkid libcrypto)

$(call objects,rescue-files): $(RESCUE_FILES_PROTO).c
$(call objects,rescue-files): COMMAND_CFLAGS += -I$(dir $(RESCUE_FILES_PROTO))

# This writes the header too.
$(RESCUE_FILES_PROTO).c: commands/rescue-files/metadata.proto
	@command -v protoc-c >/dev/null || \
		{ echo "On Debian: apt-get install protobuf-c-compiler" >&2; exit 1; }
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<
