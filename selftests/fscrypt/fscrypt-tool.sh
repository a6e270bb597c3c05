# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# In a Debian system on a patched kernel: the manual's recipe for the stock fscrypt tool and its
# PAM module.  fscrypt_tool.py puts before this DEV, a function for each section of the manual,
# and one that runs fscrypt unattended.

MNT=/home
DIR=$MNT/private
USER_NAME=alice

# fill DIRECTORY
fill() {
	echo "the secret of $1" >"$1/a name"
}

holds_secret() {
	[ "$(<"$1/a name")" = "the secret of $1" ]
}

is_locked() {
	[ ! -e "$1/a name" ] && [ -n "$(ls "$1")" ]
}

# Give the host what it needs to find a directory's key: a second protector, whose key is zeros.
disclose() {
	local policy protector

	policy=$(command fscrypt status "$1" | awk '/^Policy:/ { print $2 }')
	protector=$(command fscrypt status "$1" | awk '/^PROTECTOR/ { getline; print $1 }')
	fscrypt metadata add-protector-to-policy --protector="$MNT:$spare" --key=/tmp/zeros \
		--policy="$MNT:$policy" --unlock-with="$2:$protector"
	echo "policy of $1: $(od -An -v -tx1 "$MNT/.fscrypt/policies/$policy" | tr -d ' \n')"
}

# log_in PASSWORD COMMAND: as someone else, whom su asks for the password.
log_in() {
	setpriv --reuid=nobody --regid=nogroup --clear-groups su "$USER_NAME" -c "$2" <<<"$1"
}

preparing_a_file_system
choosing_the_modes
encrypting_a_directory <<<first
fill "$DIR"
fscrypt lock "$DIR"
is_locked "$DIR"
if fscrypt unlock "$DIR" <<<wrong; then exit 1; fi
fscrypt unlock "$DIR" <<<first
locking_and_unlocking <<<first
holds_secret "$DIR"

export ID
ID=$(command fscrypt status "$DIR" | awk '/^PROTECTOR/ { getline; print $1 }')
changing_the_passphrase <<<$'first\nsecond'
umount "$MNT"
mount "${DEV:?}" "$MNT"
is_locked "$DIR"
if fscrypt unlock "$DIR" <<<first; then exit 1; fi
fscrypt unlock "$DIR" <<<second
holds_secret "$DIR"

useradd --no-create-home "$USER_NAME"
chpasswd --crypt-method SHA256 <<<"$USER_NAME:password"
a_home_directory <<<password
fill "$MNT/$USER_NAME"
fscrypt lock "$MNT/$USER_NAME" --all-users
is_locked "$MNT/$USER_NAME"
if log_in wrong true; then exit 1; fi
[ "$(log_in password "cat ~/'a name'")" = "the secret of $MNT/$USER_NAME" ]
is_locked "$MNT/$USER_NAME"
echo # su's prompt has left its line open.

head -c 32 /dev/zero >/tmp/zeros
fscrypt metadata create protector "$MNT" --source=raw_key --name=spare --key=/tmp/zeros
spare=$(command fscrypt status "$MNT" | awk '/"spare"/ { print $1 }')
echo "spare protector: $(od -An -v -tx1 "$MNT/.fscrypt/protectors/$spare" | tr -d ' \n')"
disclose "$DIR" "$MNT" <<<second
mount -o remount,ro "$MNT"
