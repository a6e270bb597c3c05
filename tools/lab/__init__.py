# SPDX-License-Identifier: GPL-2.0-only
"""Fetch Debian's kernels, build the module for them and boot them in an emulator."""
