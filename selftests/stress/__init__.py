# SPDX-License-Identifier: GPL-2.0-only
"""Stress tests that run inside a guest."""
