# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The modules that gemcrypt's users need, and whether a setting keeps one of them from loading.

# Print NAMES USERS REQUEST... for each: the names that the module has had; a pattern for the
# ciphers that need it, or AF_ALG; and what the kernel asks modprobe for.
needed_modules() {
	cat <<EOF
gemcrypt . $(echo "crypto_$GEMCRYPT_SKCIPHERS|$GEMCRYPT_AEADS" | sed 's/|/ crypto_/g') gemcrypt
dm_mod . char_major_10_236
dm_crypt . dm_crypt
cryptomgr . cryptomgr
aes|aes_generic . crypto_aes
dm_integrity random|hmac|$GEMCRYPT_AEADS dm_integrity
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

# needs KERNEL: print MODULE FILES USERS REQUESTS, with tabs between, for each needed module.
# FILES are its own and its dependencies', or "builtin", or "absent".
needs() {
	needed_modules | awk -v OFS='\t' -v top="/lib/modules/$1" '
	function read_index(file, builtin,    line, name) {
		while ((getline line <file) > 0) {
			name = line
			sub(/\.ko.*/, "", name)
			sub(/.*\//, "", name)
			gsub(/-/, "_", name)
			sub(/:/, "", line)
			files[name] = builtin ? "builtin" : line
		}
	}
	BEGIN { read_index(top "/modules.dep", 0); read_index(top "/modules.builtin", 1) }
	{
		for (i = split($1, names, "|"); i > 1 && !(names[i] in files); i--)
			continue
		users = $2
		sub(/^[^ ]* [^ ]* /, "")
		print names[i], (names[i] in files) ? files[names[i]] : "absent", users, $0
	}'
}

# matches PATTERN WORD...
matches() {
	local pattern="$1" word

	shift
	for word; do
		# shellcheck disable=SC2254
		case $word in $pattern) return 0 ;; esac
	done
	return 1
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
		sed -n 's/^softdep\t.*\tthe line "\(.*\)"\t.*/\1/p' "${work:?}/settings"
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
	if [ "$1" = AF_ALG ]; then
		note "AF_ALG is restricted: $2; $SPARED" "if a program needs it, $3"
		: >"${work:?}/restricted"
	elif [ "$1" = . ] || grep -Eqs -- "$1" "$work/ciphers"; then
		problem "$2" "$3"
		: >"$work/blocked"
	else
		note "$2, which no volume found here needs" "before you use one that does, $3"
	fi
}

# check_blocks KERNEL SETTINGS [FIX] <NEEDS: report each setting that stops one of these modules.
check_blocks() {
	local kernel="$1" module files users requests loads kind name value text source what

	while IFS=$TAB read -r module files users requests; do
		case $files in
		builtin) loads= ;;
		absent) loads=$module ;;
		*) loads=$(echo "$files" | sed 's|[^ ]*/||g; s/\.ko[^ ]*//g; y/-/_/') ;;
		esac
		while IFS=$TAB read -r kind name value text source; do
			stops "$kernel" "$module" "$loads" "$requests" "$kind" "$name" "$value" || continue
			what="$text in $source"
			if [ "$kind $value" = "install loads" ]; then
				warning "cannot tell whether $what lets $module load" \
					"use softdep in its place: ${3:-$(removal "$text" "$source")}"
				[ "$users" != AF_ALG ] || : >"$work/restricted"
			else
				report_loss "$users" "$what blocks $module" "${3:-$(removal "$text" "$source")}"
			fi
		done <"$2"
	done
}

# check_present KERNEL <NEEDS: report each of the kernel's own modules that it lacks.
check_present() {
	local module files users file

	while IFS=$TAB read -r module files users _; do
		if [ "$module" = gemcrypt ] || [ "$files" = builtin ]; then
			continue
		fi
		for file in $files; do
			[ -e "/lib/modules/$1/$file" ] || [ "${file#/}" != "$file" ] ||
				report_loss "$users" "$1: the kernel lacks $module" \
					"reinstall this kernel with all its modules, or build it with $module"
		done
	done
}
