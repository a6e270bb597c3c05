# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-volume with nobody watching: under scripts, agents and monitoring systems."""

from lab import cache, docs, host
from lab.apt import Apt
from shared import volumes

# The guests' own Python runs Ansible.
ANSIBLE = ["ansible-core", "python3-jinja2", "python3-markupsafe", "python3-packaging",
           "python3-resolvelib", "python3-yaml"]
PACKAGES = [*ANSIBLE, "jq", "libjq1", "libonig5", "prometheus"]


def test_scripting(run, tmp_path):
    top = cache.fixture("monitoring", PACKAGES, lambda out: Apt().unpack(PACKAGES, out),
                        "fetching Ansible, jq and promtool") / "usr"
    (playbook,) = docs.blocks("Documentation/automation.rst", "Commands that can run twice", "yaml")
    (tmp_path / "playbook.yml").write_text(playbook)
    run("user-mode", f"""
        mkdir -p /usr/lib/python3/dist-packages
        echo '{top}/lib/python3/dist-packages' >/usr/lib/python3/dist-packages/ansible.pth
        PATH=$PATH:'{top}/bin' LD_LIBRARY_PATH='{top}/lib/x86_64-linux-gnu' ./scripting.sh""")
    host.run(["sh", "-c", '"$0" check metrics <gemcrypt.prom', top / "bin/promtool"], tmp_path)


def test_unlocking(run, tmp_path):
    volumes.token_plugin(tmp_path)
    run("user-mode", "./unlocking.sh")
