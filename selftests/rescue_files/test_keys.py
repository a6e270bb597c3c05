# SPDX-License-Identifier: GPL-2.0-only
"""Finding the key of a directory that the stock fscrypt tool has made, and --list."""

import re
import shutil

import pytest

from fscrypt.fscrypt import MASTER_KEY
from fscrypt.fscrypt_image import FOR_IDENTIFIER, derive
from rescue.rescue_desk import FAILED, INCOMPLETE, USAGE, WRONG_KEY
from rescue_files import images
from rescue_files.archives import under
from rescue_files.guest import ALL, RICH
from rescue_files.images import PASSPHRASE, PASSWORD, RAW_KEY
from rescue_files.workbench import KEYED, PROGRAM, by_the_kernel
from volume.terminal import converse


@pytest.fixture
def home(bench):
    """It also has the root file system's .fscrypt as "root", and a copy of its own as "backup"."""
    bench.take("home")
    shutil.copytree(images.by_tool() / ".fscrypt", bench.path / "root")
    bench.debugfs("rdump /.fscrypt .")
    (bench.path / ".fscrypt").rename(bench.path / "backup")
    for path in bench.path.glob("*/**/*"):
        path.chmod(0o777)
    return bench


def expected(name):
    return under(by_the_kernel("home"), name)


def status(name):
    """Return a directory's policy, and its protectors by their descriptions, as the tool says."""
    [text] = [part for part in (images.by_tool() / "status").read_text().split('"/home/')
              if part.startswith(f'{name}"')]
    return (re.search(r"^Policy: +(\w+)", text, re.M)[1],
            {what: number for number, what in
             re.findall(r"^([0-9a-f]{16}) +(?:No|Yes \(/\)) +(\w+)", text, re.M)})


def test_each_kind_of_protector(home):
    assert home.rescue("image /private", stdin=PASSPHRASE + b"\nmore") == expected("private")
    assert home.rescue("--key-file - image /bob", stdin=b"second") == expected("bob")
    for content in PASSPHRASE, PASSPHRASE + b"\n", RAW_KEY:
        home.put("secret", content)
        assert home.rescue("--key-file secret image /private") == expected("private")
    assert home.rescue("--metadata root image /alice", says="^$", stdin=PASSWORD) == expected(
        "alice")


def test_a_typed_passphrase(home):
    command = [str(home.path / PROGRAM), str(home.image), "/bob"]
    converse([*command, str(home.path / "out")], [("Enter passphrase for /bob", "second")], 0)
    assert b"bob's secret" in (home.path / "out").read_bytes()
    assert "is a terminal" in converse([*command, "-"], [], FAILED)


def test_a_wrong_key_writes_nothing(home):
    for path in "private", "private/many", "/":
        home.refuses(f"image {path}", WRONG_KEY, "wrong passphrase|no encrypted", b"wrong\n")
    assert home.run("image private -", WRONG_KEY, stdin=b"\n") == b""
    home.refuses("--key-file - image private", WRONG_KEY, "wrong passphrase", bytes(32))
    home.refuses("image alice", WRONG_KEY, "is not here.*--metadata", PASSWORD)
    home.refuses(f"{KEYED} private", WRONG_KEY, "wrong passphrase or key")
    home.put("key", MASTER_KEY.hex().encode())
    home.refuses(f"{KEYED} private", WRONG_KEY, "16 to 64 raw bytes, and key has 128")
    home.refuses("--key-file absent image private", FAILED, "cannot read a key")
    home.refuses("--metadata . image alice", FAILED, "takes a .fscrypt folder")


def test_a_directory_above_several_keys(home):
    saved = home.rescue("image /", INCOMPLETE, "/alice: skipped: wrong passphrase", b"second")
    assert "/private: skipped" in home.errors
    assert saved == {name: member for name, member in by_the_kernel("home").items()
                     if not name.startswith(("alice", "private"))}


def test_a_backup_stands_in_for_lost_or_damaged_metadata(home):
    policy, protectors = status("bob")
    policy, protector = f"policies/{policy}", f"protectors/{protectors['custom']}"
    whole = {name: (home.path / "backup" / name).read_bytes() for name in (policy, protector)}
    other = (home.path / "backup/policies" / status("private")[0]).read_bytes()
    costs = re.search(rb"\x22(.)\x10", whole[protector][18:], re.S)
    head = whole[protector][:18 + costs.start()]
    tail = whole[protector][len(head) + 2 + costs[1][0]:]

    def with_costs(fields):
        return head + bytes([0x22, len(fields)]) + fields + tail

    for name, content, says in [
        (policy, None, "no .fscrypt folder has the policy"),
        (policy, b"", "policies/.*it is damaged"),
        (policy, whole[policy][:-1] + bytes([whole[policy][-1] ^ 1]), "policy's file is damaged"),
        (policy, whole[policy].replace(protectors["custom"].encode(), b"../../../../././"),
         "its key cannot be found"),
        (protector, None, "is not here"),
        (protector, whole[protector][:-1], "protectors/.*it is damaged"),
        (protector, head, "its key is damaged"),
        (protector, whole[protector] + b"\x10\x09", "unknown kind"),
        (protector, with_costs(b"\x10\xff\xff\xff\xff\x07\x18\x40\x20\x01"), "costs are damaged"),
        (protector, with_costs(b"\x10\x01\x18\xff\xff\xff\xff\x07\x20\x01"), "more memory"),
        (protector, with_costs(b"\x10\x01\x18\x40"), "lanes"),
    ]:
        home.take("home")
        home.put("new", content or b"")
        home.debugfs(f"rm .fscrypt/{name}", *[f"write new .fscrypt/{name}"] * (content is not None))
        home.refuses("image bob", FAILED, says, b"second")
        assert home.rescue("--metadata backup image bob", stdin=b"second") == expected("bob")

    home.take("home")
    home.debugfs(f"sif .fscrypt/{policy} size {1 << 30}")
    home.refuses("--metadata root image bob", FAILED, "too large", b"second")
    home.debugfs("unlink .fscrypt", "write key .fscrypt")
    home.refuses("image bob", FAILED, "no .fscrypt folder has", b"second")

    # Every tag is right, and only the identifier shows that the key is another directory's.
    home.take("home")
    home.put("new", other)
    home.debugfs(f"rm .fscrypt/{policy}", f"write new .fscrypt/{policy}")
    home.refuses("image bob", FAILED, "another policy's key", PASSPHRASE)


def test_list_agrees_with_the_tool(home):
    (alice, of_alice), (bob, of_bob), (private, of_private) = map(
        status, ("alice", "bob", "private"))
    listed = home.run("--list --metadata root image", says="^$").decode()
    assert sorted(re.findall(r"^/.*\n(?:  .*\n)*", listed, re.M)) == [
        f"/alice\n  policy {alice}: contents DaryaiNoor, names DaryaiNoor, padding 32\n"
        f"  protector {of_alice['login']}: login password of user 1234\n"
        f"  protector {of_alice['custom']}: passphrase \"Recovery passphrase for alice\"\n",
        f"/bob\n  policy {bob}: contents KohiNoor, names KohiNoor, padding 32\n"
        f"  protector {of_bob['custom']}: passphrase \"bob\"\n",
        f"/private\n  policy {private}: contents DaryaiNoor, names DaryaiNoor, padding 32\n"
        f"  protector {of_private['custom']}: passphrase \"private\"\n"
        f"  protector {of_private['raw']}: raw key \"spare\"\n"]
    assert f"{of_alice['login']}: not here" in home.run("--list image").decode()
    with (home.path / "root/protectors" / of_alice["login"]).open("ab") as file:
        file.write(b"\x10\x09")
    assert b"of an unknown kind" in home.run("--list --metadata root image")
    home.debugfs(f"sif .fscrypt/policies/{bob} size 5")
    home.run("--list image", INCOMPLETE, "/bob: some of its files in .fscrypt are damaged")


def test_list_shows_every_policy(bench):
    bench.take("4k")
    bench.put("old", bytes([1, 9, 9, 4]) + bytes(24))
    bench.debugfs("mkdir plain/old", "ea_set -f old plain/old c", "sif plain/old flags 0x80800")
    listed = bench.run("--list image", says="^$").decode()
    assert set(re.findall(r"^/(.*)", listed, re.M)) == {*map(str, ALL), "1-4-3-0", "plain/old"}
    name = derive(FOR_IDENTIFIER, b"", 16).hex()
    for text in (
            f"/{RICH}\n  policy {name}: contents DaryaiNoor, names DaryaiNoor, padding 32\n  no ",
            "contents KohiNoor, names KohiNoor, padding 32, DIRECT_KEY, data unit 1024\n",
            "contents KohiNoor, names AES-256-HCTR2, padding 8\n",
            "contents AES-256-XTS, names KohiNoor, padding 4, IV_INO_LBLK_64\n",
            "contents AES-256-XTS, names DaryaiNoor, padding 4, IV_INO_LBLK_32\n",
            "names AES-256-CTS, padding 32\n  not readable",
            "policy of version 1: contents mode 9, names mode 9, padding 4, DIRECT_KEY\n  not "):
        assert text in listed


@pytest.mark.parametrize("arguments", [
    "", "image /", "image / ''", "image / out more", "--list", "--list image /", "--what",
    "--list -d key image", "--master-key-file key -d key image / out",
    "--metadata a --metadata b image / out"])
def test_bad_usage(bench, arguments):
    bench.put("image", b"")
    assert bench.run(arguments, USAGE, PROGRAM) == b""
