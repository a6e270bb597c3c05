# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# How findings are printed. These functions remember what they have said, so no check may call them
# in a pipeline or another subshell: to loop over rows, use gemcrypt_each.

NL=$GEMCRYPT_NEWLINE
quiet=false
json=false
reported=
verdict=0

die() {
	echo "gemcrypt-check: $*" >&2
	exit 2
}

# has_line LINES LINE
has_line() {
	case $NL$1$NL in *"$NL$2$NL"*) ;; *) return 1 ;; esac
}

# show LEVEL FINDING FIX. For JSON, gemcrypt-query gets all of them at the end.
show() {
	if $json; then
		printf '%s\0' "$@" >>"${work:?}/findings"
	elif [ "$1" = ok ]; then
		printf 'ok       %s\n' "$2"
	else
		printf '%-8s %s\n         fix: %s\n' "$@"
	fi
}

ok() {
	$quiet || show ok "$1" ""
}

# report LEVEL FINDING FIX. What holds for several kernels is said once.
report() {
	! has_line "$reported" "$1 $2" || return 0
	reported="$reported$NL$1 $2"
	show "$@"
}

# Worth knowing, but no danger to any volume.
note() {
	$quiet || report note "$@"
}

# Something could not be inspected, or may become a problem.
warning() {
	report warning "$@" >&2
}

problem() {
	# shellcheck disable=SC2034 # the exit status
	verdict=1
	report PROBLEM "$@"
}

# Print a word as a command in a fix must have it.
quote() {
	case $1 in
	*[!A-Za-z0-9/._+:=@-]*) printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")" ;;
	*) printf '%s' "$1" ;;
	esac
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
