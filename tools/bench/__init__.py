# SPDX-License-Identifier: GPL-2.0-only
"""The native benchmark. Documentation/benchmark.rst describes its method."""
