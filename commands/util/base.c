// SPDX-License-Identifier: GPL-2.0-only

#include <stdarg.h>
#include <stdio.h>

#include "util/base.h"

char *text(const char *format, ...)
{
	va_list args;
	char *result;

	va_start(args, format);
	if (vasprintf(&result, format, args) < 0)
		die("out of memory");
	va_end(args);
	return result;
}
