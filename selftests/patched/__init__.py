# SPDX-License-Identifier: GPL-2.0-only
"""Tests of what patches/ adds to Linux and cryptsetup.  selftests/host/ boots the guests."""
