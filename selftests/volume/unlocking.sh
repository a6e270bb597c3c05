#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Unlocking must never lock anybody out.  The host puts boot/token.c's plugin in /share.

# shellcheck source=selftests/volume/lib.sh
. "$(dirname "$0")/lib.sh"

install -D -t /usr/lib/x86_64-linux-gnu/cryptsetup /share/libcryptsetup-token-test.so
printf from-token >from-token

# Somebody who types the first line of "answers", or else just stares at the prompt
export GEMCRYPT_ASKPASS=$WORK/askpass
cat >askpass <<'END'
#!/bin/bash
echo "$1" >>prompts
trap '' TERM	# as Debian's askpass does
read -r answer <answers || exec sleep 300
sed -i 1d answers
printf %s "$answer"
END
chmod +x askpass

# start TOKENS ANSWER...: make a volume whose passphrase is "from-token", with so many tokens.
start() {
	new_device 2
	format --key-file from-token
	for _ in $(seq "$1"); do
		cryptsetup token import "$DEV" <<<'{"type": "test", "keyslots": ["0"]}'
	done
	rm -f token-* prompts
	keyctl clear @u
	printf '%s\n' "${@:2}" | grep . >answers || true
}

attach() {
	timeout 120 "$VOLUME" attach data "$DEV" none "$@"
}

stale_token() {
	start 3
	printf stale >token-0
	cp from-token token-1
	volume open "$DEV" data </dev/null
	equal "$(xargs <token-calls)" "0 1"
	"${VOLUME%/*}/gemcrypt-rescue" --verify "$DEV" </dev/null
	equal "$(xargs <token-calls)" "0 1 0 1"
}

absent_token() {
	start 1
	: >token-0
	fails 2 "headless" attach headless
	fails 2 "waiting for the security token.*headless" attach headless,token-timeout=1s
	equal "$(xargs <token-calls)" "0 0 0"
	attach headless,fido2-device=auto &
	until [ "$(wc -l <token-calls)" -gt 4 ]; do sleep 0.1; done
	# Others are not kept from their keyslots meanwhile.
	volume open --test-passphrase --key-file from-token "$DEV"
	cp from-token token-new
	mv token-new token-0
	wait $!
	volume status data
}

mistyped_pin() {
	start 1 0000 1234
	attach
	equal "$(keyctl pipe %user:luks2-pin)" 1234
	close
	attach
	equal "$(xargs <token-calls)" "0 0000 1234 0 1234"
}

# A session that sudo or a unit starts may not possess root's keyring.
expiring() {
	start 0 from-token
	keyctl session - "$VOLUME" attach data "$DEV"
	grep -E ' 2m .* user +cryptsetup: ' /proc/keys
}

no_keyring() {
	start 0 from-token
	under add_key,keyctl,request_key:error=EPERM "$VOLUME" attach data "$DEV"
	store
	truncate -s 3M image
	losetup --set-capacity "$DEV"
	under add_key:error=EPERM "$VOLUME" resize --key-file from-token data
	stored
	rescue --key-file from-token --length 8192 "$DEV" - | cmp - /share/data
}

waiting_prompt() {
	start 0
	attach &
	until [ -s prompts ]; do sleep 0.1; done
	open --key-file from-token
	wait $!
	close

	echo from-token >answers
	volume repair --ask-systemd "$DEV"
	equal "$(tail -n 1 prompts)" "Please enter passphrase for disk $DEV: "
}

check "a stale token hides no other, and each is called once" stale_token
check "a token's device is waited for" absent_token
check "a mistyped PIN is never tried again" mistyped_pin
check "a passphrase in the keyring expires" expiring
check "open and resize need no keyring" no_keyring
check "an administrator's own open ends a waiting prompt" waiting_prompt
finish
