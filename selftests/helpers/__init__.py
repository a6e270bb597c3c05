# SPDX-License-Identifier: GPL-2.0-only
"""The parts of the kselftests that are not shell."""
