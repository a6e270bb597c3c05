# SPDX-License-Identifier: GPL-2.0-only
"""What runs each group of tests in the lab, and judges it."""
