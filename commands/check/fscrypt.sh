# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# fscrypt policies with GEM's modes, 112 and 113, and whether each kernel has the patches for them.

# Print each file of the fscrypt tool that names those modes. The kernel keeps no list of policies.
gem_policies() {
	local mount type policy

	grep -Els '"(contents|filenames)"[[:space:]]*:[[:space:]]*"?11[23]\b' /etc/fscrypt.conf
	while read -r _ mount type _; do
		matches "$type" ext4 f2fs ubifs || continue
		mount=$(printf '%b' "$(printf '%s' "$mount" | sed 's/\\/\\0/g')")
		for policy in "${mount%/}"/.fscrypt/policies/*; do
			# A protocol buffer: the key's name in hex, and then the padding and the modes.
			[ -f "$policy" ] && od -An -v -tx1 -N64 "$policy" | tr -d '\n' |
				grep -Eq '^ 0a ..( [36].)+ 12 .. 08 .. 10 (7[01] 18|.. 18 7[01])' &&
				printf '%s\n' "$policy"
		done
	done </proc/mounts
}

# number_at FILE OFFSET SIZE
number_at() {
	od -An -tu"$3" -j"$2" -N"$3" "$1" | tr -d ' '
}

# Print a kernel image's code, as far as it can be decompressed.
decompress_kernel() {
	local start=0 tool

	# An x86 image says "HdrS", and where its payload starts after the sectors of setup code.
	if [ "$(number_at "$1" 514 4)" = 1400005704 ]; then
		start=$((($(number_at "$1" 497 1) + 1) * 512 + $(number_at "$1" 584 4)))
	fi
	for tool in xz zstd "gzip -f"; do
		tail -c +$((start + 1)) "$1" | $tool -dc
	done
}

# check_fscrypt KERNEL POLICY. Only the patches put a whole name of ours into an image.
check_fscrypt() {
	local policy="$2" image found=
	local fix="boot only kernels from make kernel-deb, or with gemcrypt's fscrypt patches"

	! image=$(gemcrypt_image "$1") || found=$(decompress_kernel "$image" 2>/dev/null |
		grep -aoF -e 'daryainoor(aes)' -e 'Linux version ')
	case $found in
	*daryainoor*) ok "$1: fscrypt has GEM's modes" ;;
	"") warning "$1: cannot tell whether fscrypt has the GEM mode in $policy" "$fix" ;;
	*) problem "$1: fscrypt lacks the GEM mode in $policy" "remove this kernel, and $fix" ;;
	esac
}
