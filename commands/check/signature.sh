# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Whether a kernel will accept the module's signature.

secure_boot() {
	[ "$(od -An -j4 -tu1 /sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c \
		2>/dev/null | tr -d ' ')" = 1 ]
}

# Print why KERNEL would refuse an unsigned module in this boot, or fail.
enforcement_now() {
	if grep -qsx CONFIG_MODULE_SIG_FORCE=y "/boot/config-$1" "/lib/modules/$1/build/.config"; then
		echo CONFIG_MODULE_SIG_FORCE
	elif secure_boot && ! grep -qsF '[none]' /sys/kernel/security/lockdown; then
		echo "Secure Boot"
	elif grep -qsE '\[(integrity|confidentiality)\]' /sys/kernel/security/lockdown; then
		echo lockdown
	elif grep -qsx Y /sys/module/module/parameters/sig_enforce; then
		echo module.sig_enforce
	else
		return 1
	fi
}

# The same for the next boot. What holds for this one is taken to hold again.
enforcement() {
	enforcement_now "$1" || printf '%s\n' "${settings?}" | grep -m 1 ^enforce | cut -f 2 | grep .
}

# certificate KERNEL MODULE: print the file of the certificate that a signature names by its
# serial number. It is the one set for DKMS, the default of DKMS or of Ubuntu, or an enrolled one.
certificate() {
	local serial file

	serial=$(field sig_key "$2" | tr -d ': \t\n')
	mkdir -p "${work:?}/mok"
	(cd "$work/mok" && rm -f ./* && mokutil --export) >/dev/null 2>&1
	{
		# shellcheck disable=SC2016
		kernelver=$1 bash -c 'for file; do . "$file"; done >/dev/null; echo "$mok_certificate"' \
			- /etc/dkms/framework.conf /etc/dkms/framework.conf.d/*.conf
		printf '%s\n' /var/lib/dkms/mok.pub /var/lib/shim-signed/mok/MOK.der "$work"/mok/*
	} 2>/dev/null | while read -r file; do
		if [ "$(openssl x509 -in "$file" -inform DER -noout -serial 2>/dev/null)" = \
			"serial=$serial" ]; then
			printf '%s\n' "$file"
			break
		fi
	done | grep .
}

# Does the kernel hold this certificate? DKMS gives all its keys one name, so go by what follows
# the name in /proc/keys: the key's identifier, or without one the serial number.
is_trusted() {
	local id

	id=$(openssl x509 -in "$1" -inform DER -noout -serial -ext subjectKeyIdentifier 2>/dev/null |
		tail -n 1 | sed 's/^serial=//; s/[ :]//g')
	grep -Eqsi " asymmetri .*: (00)?$id: " /proc/keys
}

# enrolment CERTIFICATE REASON: print how to make the kernel accept what it signs.
enrolment() {
	# The kernel reads the owner's keys only under Secure Boot.
	if secure_boot; then
		echo "run: mokutil --import $(quote "$1"); reboot, and choose \"Enroll MOK\""
	elif [ "$2" = CONFIG_MODULE_SIG_FORCE ]; then
		echo "without Secure Boot, build the kernel with $1, as PEM, in CONFIG_SYSTEM_TRUSTED_KEYS"
	else
		echo "without Secure Boot no key can be enrolled: boot without $2"
	fi
}

# check_signature KERNEL MODULE: fail if the kernel will refuse it.
check_signature() {
	local kernel="$1" module="$2" signer reason file sign level=problem

	signer=$(field signer "$module")
	sign="with openssl installed, so that DKMS signs it, $(dkms_fix "$kernel" build install)"
	if ! reason=$(enforcement "$kernel"); then
		ok "$kernel: module ${signer:+signed by \"}${signer:-not signed}${signer:+\"}; not enforced"
		return 0
	elif [ -z "$signer" ]; then
		problem "$kernel: the module is not signed, and $reason requires it" "$sign"
	elif ! file=$(certificate "$kernel" "$module"); then
		# The kernel's own key is on no disk, but a name is no proof.
		! grep -s ' asymmetri ' /proc/keys | grep -qF -- "$signer: " || level=warning
		$level "$kernel: found no certificate for the module's key, \"$signer\"" "$sign"
	elif ! is_trusted "$file"; then
		problem "$kernel: the module's key, \"$signer\", is not enrolled, and $reason requires it" \
			"$(enrolment "$file" "$reason")"
	else
		ok "$kernel: module signed by \"$signer\", which is enrolled"
		return 0
	fi
	[ $level = warning ]
}
