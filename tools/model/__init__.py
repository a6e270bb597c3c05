# SPDX-License-Identifier: GPL-2.0-only
"""The reference model of gemcrypt's algorithms: for tests, and not constant time."""
