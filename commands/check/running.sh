# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The running kernel: the back end in use, and whether programs can reach it through AF_ALG.

check_running_kernel() {
	local impl

	if impl=$(cat /sys/module/gemcrypt/parameters/impl 2>/dev/null); then
		ok "running kernel: the module is loaded, with the back end $impl"
	elif ! gemcrypt_module "$(uname -r)" >/dev/null; then
		# If this kernel can be booted again, its own check makes a problem of that.
		note "running kernel: the module is missing, so our names give ENOENT everywhere" \
			"$(build_command "$(uname -r)")"
	else
		note "running kernel: the module is not loaded yet, so there is no back end to show" \
			"none needed, as it loads on first use; or run: modprobe gemcrypt"
	fi
	if grep -qsx 1 /proc/sys/crypto/fips_enabled; then
		problem "running kernel: it is in FIPS mode, where the module refuses to load" \
			"boot without fips=1"
	fi
	if is_blocked gemcrypt; then
		problem "modprobe's configuration blocks the module" \
			"remove its blacklist or install line from /etc/modprobe.d or the kernel's command line"
	fi
}

# Does modprobe's configuration keep MODULE from loading on demand?
is_blocked() {
	modprobe --showconfig 2>/dev/null | grep -Eq "^(blacklist $1\$|install $1 .*(false|true)\$)"
}

check_af_alg() {
	local spared="dm-crypt and fscrypt are not affected" setting module

	for module in af_alg algif_skcipher algif_aead; do
		if [ ! -d /sys/module/$module ] && is_blocked $module; then
			note "AF_ALG is restricted: modprobe's configuration blocks $module; $spared" \
				"if a program needs it, remove that line from /etc/modprobe.d"
			return
		fi
	done
	if setting=$(cat /proc/sys/crypto/af_alg_restrict 2>/dev/null) && [ "$setting" != 0 ]; then
		note "AF_ALG is restricted: our names give ENOENT even with the module loaded; $spared" \
			"if a program needs it: sysctl crypto.af_alg_restrict=0 (opens every algorithm)"
	elif grep -qs '^ALG ' /proc/net/protocols; then
		ok "AF_ALG is not restricted"
	else
		note "AF_ALG is not loaded, so its restrictions cannot be read; $spared" \
			"if a program needs it: modprobe af_alg, and run this again"
	fi
}
