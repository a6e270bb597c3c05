#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# How gemcrypt-volume unlocks a line of the table.  The host sets VOLUME to that program, and puts
# token.c's plugin in /share.

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

modprobe -qa aesni_intel loop dm-mod
cd "$WORK" || exit
CHEAP=(--pbkdf pbkdf2 --pbkdf-force-iterations 1000)

# Somebody who types the first line of NAME.answers, or else just stares at the prompt.
export GEMCRYPT_ASKPASS=$WORK/askpass
cat >askpass <<'END'
#!/bin/bash
echo "$1" >>prompts
name=${1##*disk } name=${name%: }
read -r answer <"$name.answers" || exec sleep 300
sed -i 1d "$name.answers"
printf %s "$answer"
END
chmod +x askpass
printf right >right.key
printf wrong >wrong.key
for name in a b; do
	truncate -s 4M $name.img
	"$VOLUME" format -q "${CHEAP[@]}" --key-file right.key --offset 2048 $name.img
done

# types ANSWER...: start afresh, with these answers for the volume a.
types() {
	dmsetup remove_all
	keyctl clear @u
	truncate -s 0 prompts a.answers b.answers
	[ $# = 0 ] || printf '%s\n' "$@" >a.answers
}

attach() {
	timeout 120 "$VOLUME" attach "$1" "$WORK/$1.img" "${@:2}"
}

# opens PROMPTS KEY_FILE OPTIONS: the volume a opens, after so many prompts.
opens() {
	attach a "${@:2}"
	test -b /dev/mapper/a
	equal "$(wc -l <prompts)" "$1"
}

# refuses PATTERN COMMAND...
refuses() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	[[ $status = 2 && $output =~ $1 ]] || fail "not 2 and '$1' but $status and: $output"
}

key_files() {
	printf ..right.. >long.key
	types
	opens 0 "$WORK/long.key" keyfile-offset=2,keyfile-size=5,read-only
	equal "$(blockdev --getro /dev/mapper/a)" 1
	for key in "$WORK/wrong.key" /absent relative; do
		types right
		opens 1 "$key" tries=1
	done
	types right
	refuses "no keyslot" "$VOLUME" open --ask-systemd --key-file wrong.key a.img a
	refuses "'headless' forbids" attach a /absent headless
	refuses "no keyslot 3" attach a "$WORK/right.key" key-slot=3
	test ! -s prompts
}

flags() {
	local names=(same_cpu_crypt submit_from_crypt_cpus no_read_workqueue no_write_workqueue
		high_priority) options name

	for options in "${names[*]//_/-}" "${names[*]/#/perf-}"; do
		types
		opens 0 "$WORK/right.key" "integrity-no-journal,${options// /,}"
		[[ $(dmsetup table a_dif) = *" D "* ]]
		for name in "${names[@]}"; do
			[[ $(dmsetup table a) = *" $name "* ]]
		done
	done
}

found_keys() {
	mkdir /{etc,run}/cryptsetup-keys.d
	defer rm -r /{etc,run}/cryptsetup-keys.d
	cp wrong.key /run/cryptsetup-keys.d/a.key
	cp right.key /etc/cryptsetup-keys.d/a.key
	types
	opens 0 none headless,keyfile-size=1
	cp right.key /run/cryptsetup-keys.d/a.key
	cp wrong.key /etc/cryptsetup-keys.d/a.key
	types
	opens 0 - headless
}

tries() {
	types one two right
	refuses "try again" attach a none tries=2
	# A wrong answer is not shared. Those that are, as by systemd-cryptsetup, cost no try.
	refused "find" keyctl pipe %user:cryptsetup
	printf 'one\0two' | keyctl padd user cryptsetup @u
	opens 3 none tries=1
	equal "$(keyctl pipe %user:cryptsetup | tr '\0' ' ')" "one two right"
}

shared_after_a_slip() {
	types slip right
	attach b &
	until [ -s prompts ]; do sleep 0.1; done
	attach a
	wait $!
	test -b /dev/mapper/b
}

pin() {
	mkdir -p /usr/lib/x86_64-linux-gnu/cryptsetup
	cp /share/libcryptsetup-token-test.so /usr/lib/x86_64-linux-gnu/cryptsetup
	printf from-token | cryptsetup luksAddKey "${CHEAP[@]}" --key-file right.key a.img -
	echo '{"type": "test", "keyslots": ["1"]}' | cryptsetup token import a.img
	defer cryptsetup token remove --token-id 0 a.img
	types 0000 1234
	opens 2 none tpm2-device=auto
	equal "$(sed 's/^That was wrong. //' prompts | uniq)" "Please enter LUKS2 token PIN for disk a: "
	grep -q "^That was wrong" prompts
	types "" right
	opens 2
}

# The lock is whichever file libcryptsetup takes when systemd-cryptsetup asks it to.
takes_turns() {
	local lock

	types
	cryptsetup luksAddKey --pbkdf argon2id --pbkdf-memory 33000 --pbkdf-force-iterations 4 \
		--key-slot 5 --key-file right.key b.img wrong.key
	lock=$(strace -y -e trace=flock cryptsetup open --test-passphrase --key-slot 5 \
		--serialize-memory-hard-pbkdf --key-file wrong.key b.img 2>&1 |
		sed -n 's/.*<\(.*memory-hard.*\)>.*/\1/p' | uniq)
	exec 5>"$lock"
	flock 5
	attach a "$WORK/right.key" 5>&- &
	until grep -q -- '-> FLOCK' /proc/locks; do
		test ! -e /dev/mapper/a
		sleep 0.1
	done
	rm "$lock"	# as libcryptsetup does
	exec 5>&-
	wait $!
	test -b /dev/mapper/a
}

check "a key file that fails leads to a prompt, but not by hand" key_files
check "the speed flags reach the tables, in both spellings" flags
check "cryptsetup-keys.d is searched" found_keys
check "only typed answers count as tries" tries
check "one answer opens two volumes, after a slip too" shared_after_a_slip
check "a token's PIN is asked for, and can be declined" pin
check "keyslots take turns with libcryptsetup's" takes_turns
finish
