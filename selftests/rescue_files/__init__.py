# SPDX-License-Identifier: GPL-2.0-only
"""gemcrypt-rescue-files."""
