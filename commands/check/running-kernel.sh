# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The running kernel: the back end in use, and whether programs can reach it through AF_ALG.

SPARED="dm-crypt and fscrypt are not affected"

# If all is well with this kernel's module, the check of the installed kernels says so.
quietly() {
	# shellcheck disable=SC2034 # for ok()
	local quiet=true

	"$@"
}

check_running_kernel() {
	local kernel impl module

	kernel=$(uname -r)
	check_blocks "$kernel" "$(needs "$kernel" volumes)" "${settings?}"
	if impl=$(cat /sys/module/gemcrypt/parameters/impl 2>/dev/null); then
		ok "running kernel: the module is loaded, with the back end $impl"
	elif ! module=$(gemcrypt_module "$kernel"); then
		# If this kernel can be booted again, its own check makes a problem of that.
		note "running kernel: the module is missing, so our names give ENOENT everywhere" \
			"$(dkms_fix "$kernel" install)"
	elif enforcement_now "$kernel" >/dev/null && ! quietly check_signature "$kernel" "$module"; then
		problem "running kernel: it refuses the module, so no volume can be made or opened" \
			"mend the signature's problem, above"
	elif ! ${volumes_blocked?}; then
		note "running kernel: the module is not loaded yet, so there is no back end to show" \
			"none needed, as it loads on first use; or run: modprobe gemcrypt"
	fi
}

check_af_alg() {
	local kernel needed setting
	# The sysctl exists only from Linux 7.3, and only once af_alg is loaded.
	local fix="if a program needs it, and every user may have every algorithm, run: modprobe af_alg && sysctl --ignore crypto.af_alg_restrict=0"

	kernel=$(uname -r)
	needed=$(needs "$kernel" AF_ALG)
	check_blocks "$kernel" "$needed" "$settings"
	gemcrypt_each "$needed" check_present "$kernel"
	if setting=$(cat /proc/sys/crypto/af_alg_restrict 2>/dev/null) && [ "$setting" != 0 ]; then
		note "AF_ALG is restricted: crypto.af_alg_restrict is $setting; $SPARED" "$fix"
	elif ${af_alg_blocked?}; then
		return
	elif grep -qs '^ALG ' /proc/net/protocols; then
		ok "AF_ALG is not restricted"
	else
		note "AF_ALG is not loaded, and from Linux 7.3 it starts out restricted; $SPARED" "$fix"
	fi
}
