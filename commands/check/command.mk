# SPDX-License-Identifier: GPL-2.0-only

build/gemcrypt-check: $(wildcard commands/check/*.sh packaging/lib/*.sh) VERSION | build/gemcrypt-query
	packaging/assemble.sh commands/check/gemcrypt-check.sh >$@
	chmod +x $@
