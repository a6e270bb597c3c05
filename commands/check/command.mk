# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-check: $(wildcard commands/check/*.sh packaging/initramfs/*.sh) VERSION \
		include/gemcrypt/algorithms.h
	@mkdir -p $(@D)
	awk '/^\. (commands|packaging)\// { while ((getline line <$$2) > 0) print line; next } 1' \
		commands/check/gemcrypt-check.sh | packaging/algorithms.sh | \
		sed 's/@VERSION@/$(GEMCRYPT_VERSION)/g' >$@
	chmod +x $@
