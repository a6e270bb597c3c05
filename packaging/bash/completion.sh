# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion for gemcrypt-volume, gemcrypt-rescue and gemcrypt-check. Each lists its own options and
# actions. Wherever this offers nothing, bash offers the names of files.

_gemcrypt() {
	local command=$1 word=$2 previous=$3 action='' each words=()

	if [[ $command = *gemcrypt-volume ]]; then
		mapfile -t words < <("$command" --list-options 2>/dev/null)
		for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
			[[ $action || $each = -* || " ${words[*]} " != *" $each "* ]] || action=$each
		done
	fi
	if [[ $word = -* ]]; then
		mapfile -t words < <("$command" --list-options ${action:+"$action"} 2>/dev/null)
	elif [[ $action =~ ^(close|status|resize|scrub)$ && ! $previous =~ ^(-d|--header|--.*-file)$ ]]; then
		words=()
		for each in /dev/mapper/*_dif; do
			each=${each%_dif}
			[[ ! -e $each ]] || words+=("${each##*/}")
		done
	elif [[ $action ]]; then
		words=()
	fi

	# compgen would expand these, and a name may hold anything.
	COMPREPLY=()
	for each in "${words[@]}"; do
		[[ $each != "$word"* || ($each = -* && $word != -*) ]] || COMPREPLY+=("$each")
	done
}

complete -o default -F _gemcrypt gemcrypt-volume gemcrypt-rescue gemcrypt-check
