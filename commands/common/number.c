// SPDX-License-Identifier: GPL-2.0-only
/* Numbers on the command line */

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

/* @text may end in one of @units, of which the first means 1024, the second 1024^2 and so on. */
bool number_parse(uint64_t *value, const char *text, const char *units, uint64_t max)
{
	unsigned int shift = 0;
	const char *unit;
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 10);
	unit = *end ? strchr(units, *end) : NULL;
	if (unit) {
		shift = 10 * (unit - units + 1);
		end++;
	}
	if (!isdigit((unsigned char)*text) || *end || errno || *value > max >> shift)
		return false;
	*value <<= shift;
	return true;
}
