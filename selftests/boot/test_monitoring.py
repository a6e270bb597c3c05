# SPDX-License-Identifier: GPL-2.0-only
"""Damage on a running system reaches its administrator, by the manual's recipes."""

import json
import re
import shutil

import pytest

from lab import cache, docs
from shared import boot, packaged

from . import sealed_root

PAGE = "Documentation/automation.rst"


@pytest.mark.slow
def test_the_timer_finds_damage_and_mail_names_the_file():
    debian = packaged.debian()
    assert not list(debian.root.glob("etc/systemd/system/*/gemcrypt-scrub.timer"))
    with cache.scratch() as work:
        disk = boot.plain_disk(debian, f"""
            health() {{ journalctl --sync; echo "JSON $(gemcrypt-volume status --json data)"; }}
            health
            block=$(debugfs -R "bmap note 0" /dev/mapper/data)
            start=$(($(blockdev --getsize64 /dev/vdb) - $(blockdev --getsize64 /dev/mapper/data)))
            echo damage | dd of=/dev/vdb bs=4K seek=$((start / 4096 + block)) conv=fsync
            ! cat /srv/note || exit
            sleep 2
            health
{docs.commands(PAGE, "Get mail")}
            /etc/cron.daily/gemcrypt
            {docs.commands(PAGE, "Scrub every month")}
            until grep -q "scrub failed" /run/mail; do sleep 1; done
            health
            cat /run/mail
            systemctl show gemcrypt-scrub -p IOSchedulingClass -p ExecMainStatus
            """, work / "plain", {
            "etc/crypttab": "", "etc/gemcrypttab": "data /dev/vdb /etc/my.key\n",
            "etc/my.key": "stored", "etc/fstab": "/dev/mapper/data /srv ext4 ro 0 0\n",
            "etc/default/gemcrypt-scrub": "SCRUB_OPTIONS=--limit=50M\n",
            "etc/systemd/system/gemcrypt-scrub.timer.d/soon.conf":
                "[Timer]\nOnActiveSec=1\nRandomizedDelaySec=0\nAccuracySec=1\n",
            "usr/bin/mail": '#!/bin/sh\nsaid=$(cat)\nprintf "%s\\n" "$*" "$said" >>/run/mail\n'})
        screen = boot.directly(
            debian, debian.kernels[0], disk, f"root=/dev/vda cryptopts= {boot.UNDER_SYSTEMD}",
            disks=[shutil.copy(sealed_root.formatted() / "keyed", work / "b")],
            passphrases=[])

    sound, failed, scrubbed = map(json.loads, re.findall(r"^JSON (.*)", screen, re.MULTILINE))
    assert (sound["health"], sound["failures"]) == ("good", 0)
    assert failed["health"] == "damaged" and failed["failures"] and not failed["last_scrub"]
    assert scrubbed["last_scrub"]["bad_tag_bytes"] == 4096
    assert re.search(r"(?s)-s gemcrypt-check failed root\n.*volume data is damaged.*"
                     r"-s A scrub failed on .*hold part of /note", screen), screen
    assert "IOSchedulingClass=3" in screen and "ExecMainStatus=6" in screen, screen
