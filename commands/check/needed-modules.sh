# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The modules that gemcrypt's users need, and whether a setting keeps one of them from loading.

volumes_blocked=false	# a module that a volume needs cannot load
af_alg_blocked=false	# one that AF_ALG needs cannot, or may not

# Print NAMES USERS REQUEST... for each: the names that the module has had; a pattern for the words
# of $in_use that need it, or AF_ALG; and what the kernel asks modprobe for.
needed_modules() {
	cat <<EOF
gemcrypt . $(gemcrypt_query algorithms | sed 's/^/crypto_/; y/-/_/' | paste -sd ' ') gemcrypt
dm_mod . char_major_10_236
dm_crypt . dm_crypt
cryptomgr . cryptomgr
aes|aes_generic . crypto_aes
dm_integrity random|hmac|aead dm_integrity
authenc hmac crypto_authenc
hmac hmac crypto_hmac
sha256|sha256_generic hmac.sha256 crypto_sha256
sha512|sha512_generic hmac.sha512|ctxplus|nc4 crypto_sha512
af_alg AF_ALG net_pf_38
algif_skcipher AF_ALG algif_skcipher
algif_aead AF_ALG algif_aead
crypto_user AF_ALG net_pf_16_proto_21
EOF
}

# needs KERNEL volumes|AF_ALG: print MODULE FILES LOADS USERS REQUESTS for each module that they need.
#
#   FILES  its own and its dependencies', or "builtin", or "absent"
#   LOADS  the names of those modules, or "builtin"
needs() {
	needed_modules | awk -v OFS='\t' -v top="/lib/modules/$1" -v wanted="$2" '
	function names_of(paths) {
		gsub(/[^ ]*\/|\.ko[^ ]*/, "", paths)
		gsub(/-/, "_", paths)
		return paths
	}
	function read_index(file, builtin,    line, end) {
		while ((getline line <file) > 0)
			if (end = index(line, ".ko"))
				files[names_of(substr(line, 1, end - 1))] = builtin ? "builtin" : line
	}
	BEGIN { read_index(top "/modules.dep", 0); read_index(top "/modules.builtin", 1) }
	($2 == "AF_ALG") == (wanted == "AF_ALG") {
		for (i = split($1, names, "|"); i > 1 && !(names[i] in files); i--)
			continue
		name = names[i]
		users = $2
		sub(/^[^ ]* [^ ]* /, "")
		if (name in files) {
			sub(/:/, "", files[name])
			print name, files[name], names_of(files[name]), users, $0
		} else
			print name, "absent", name, users, $0
	}'
}

# bad_option KERNEL MODULE NAME=VALUE: does it fail the load? An unknown name does not.
bad_option() {
	local value="${3#*=}" valid

	case $(modinfo -k "$1" -F parmtype "$2" 2>/dev/null | grep "^$(echo "${3%%=*}" | tr - _):") in
	*:bool) valid='[01yYnNtTfF].*|[oO][nNfF].*' ;;
	*:uint | *:ulong) valid='\+?([0-9]+|0[xX][0-9a-fA-F]+)' ;;
	*:int | *:long) valid='[-+]?([0-9]+|0[xX][0-9a-fA-F]+)' ;;
	*) return 1 ;;
	esac
	! printf '%s\n' "$value" | grep -Eqx "$valid"
}

# runs_command KERNEL NAME REQUEST...: would modprobe obey an install line for NAME? It ignores one
# for a module that has soft dependencies to load, as ours has, so ask it.
runs_command() {
	local kernel="$1" name="$2"

	shift 2
	[ "$name" != gemcrypt ] || gemcrypt_module "$kernel" >/dev/null || return
	{
		modprobe_lines | grep '^softdep '
		printf '%s\n' "install $name false"
	} >"${work:?}/install.conf"
	modprobe -S "$kernel" -C "$work/install.conf" --show-depends -a "$@" 2>/dev/null | grep -q ^install
}

# stops KERNEL MODULE LOADS REQUESTS KIND NAME VALUE: does this setting stop this module?
# LOADS names the modules that load with it, and is empty if it is built in.
# shellcheck disable=SC2086
stops() {
	local module="$2" loads="$3" requests="$4" name="$6" value="$7" each

	case $5 in
	fips)
		[ "$module" = gemcrypt ] ;;
	initcall)
		name=${name%_init} name=${name%_module} name=${name%_mod} name=${name%_generic}
		for each in ${loads:-$module}; do
			each=${each%_generic}
			matches "${each%_mod}" "$name" "${name#crypto_}" && return
		done
		return 1 ;;
	options)
		for each in ${loads:-$module}; do
			matches "$name" $each && bad_option "$1" $each "$value" && return
		done
		return 1 ;;
	refuse)
		case " $loads " in *" $name "*) ;; *) return 1 ;; esac ;;
	close)
		[ -n "$loads" ] && { [ "$value" != late ] || [ ! -d "/sys/module/$module" ]; } ;;
	blacklist)
		# This hides a module's aliases, and does nothing to a request by name.
		[ -n "$loads" ] && [ "$name" = "$module" ] && [ "$requests" != "$module" ] ;;
	alias)
		[ -n "$loads" ] && [ "$value" != "$module" ] && matches "$name" $requests ;;
	install)
		[ -n "$loads" ] && matches "$name" $loads $requests &&
			runs_command "$1" "$name" $module $requests ;;
	*)
		return 1 ;;
	esac
}

# report_loss USERS FINDING FIX: a lost module is a problem if a volume may need it.
report_loss() {
	# shellcheck disable=SC2034 # for running-kernel.sh
	if [ "$1" = AF_ALG ]; then
		note "AF_ALG is restricted: $2; $SPARED" "if a program needs it, $3"
		af_alg_blocked=true
	elif [ "$1" = . ] || printf '%s\n' "${in_use?}" | grep -Eq -- "$1"; then
		problem "$2" "$3"
		volumes_blocked=true
	else
		note "$2, which no volume found here needs" "before you use one that does, $3"
	fi
}

# report_block FIX MODULE USERS "KIND VALUE" TEXT SOURCE
report_block() {
	local fix="${1:-$(removal "$5" "$6")}" module="$2" users="$3" text="$5" source="$6"

	if [ "$4" = "install loads" ]; then
		warning "cannot tell whether $text in $source lets $module load" "use softdep in its place: $fix"
		# shellcheck disable=SC2034 # for running-kernel.sh
		[ "$users" != AF_ALG ] || af_alg_blocked=true
	else
		report_loss "$users" "$text in $source blocks $module" "$fix"
	fi
}

# check_setting KERNEL FIX MODULE LOADS USERS REQUESTS KIND NAME VALUE TEXT SOURCE
check_setting() {
	local kernel="$1" fix="$2" module="$3" loads="${4#builtin}" users="$5" requests="$6"
	local kind="$7" name="$8" value="$9" text="${10}" sources="${11}"

	stops "$kernel" "$module" "$loads" "$requests" "$kind" "$name" "$value" || return 0
	[ "$sources" != modprobe.d ] || sources=$(modprobe_files "$text")
	gemcrypt_each "$sources" report_block "$fix" "$module" "$users" "$kind $value" "$text"
}

# check_settings KERNEL FIX SETTINGS MODULE FILES LOADS USERS REQUESTS
check_settings() {
	gemcrypt_each "$3" check_setting "$1" "$2" "$4" "$6" "$7" "$8"
}

# check_blocks KERNEL NEEDS SETTINGS [FIX]: report each setting that stops one of these modules.
check_blocks() {
	gemcrypt_each "$2" check_settings "$1" "${4-}" "$3"
}

# check_present KERNEL MODULE FILES LOADS USERS REQUESTS: report one of the kernel's own that it lacks.
check_present() {
	local file

	[ "$2" != gemcrypt ] && [ "$3" != builtin ] || return 0
	for file in $3; do
		[ -e "/lib/modules/$1/$file" ] || [ "${file#/}" != "$file" ] ||
			report_loss "$5" "$1: the kernel lacks $2" \
				"reinstall this kernel with all its modules, or build it with $2"
	done
}
