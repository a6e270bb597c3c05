// SPDX-License-Identifier: GPL-2.0-only

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "report.h"

static bool incomplete;

const char *printable(const char *string)
{
	static char *result;
	size_t left = strlen(string);
	char *end;

	result = allocated(realloc(result, left * strlen("\\377") + 1));
	for (end = result; left;) {
		wchar_t letter;
		size_t size = mbrtowc(&letter, string, left, &(mbstate_t){});

		if (size <= left && iswprint(letter) && letter != '\\') {
			end = mempcpy(end, string, size);
		} else {
			end += sprintf(end, "\\%03o", (uint8_t)*string);
			size = 1;
		}
		string += size;
		left -= size;
	}
	*end = '\0';
	return result;
}

void report_loss(const char *path, const char *format, ...)
{
	va_list args;
	char *what;

	va_start(args, format);
	if (vasprintf(&what, format, args) < 0)
		die("out of memory");
	va_end(args);
	warnx("%s: %s", printable(path), what);
	free(what);
	incomplete = true;
}

enum status report_status(void)
{
	return incomplete ? STATUS_INCOMPLETE : STATUS_OK;
}
