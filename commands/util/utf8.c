// SPDX-License-Identifier: GPL-2.0-only

#include "util/utf8.h"

#define REPLACEMENT	"\xef\xbf\xbd"

/* Return the length of the character that @bytes starts with, or 0 if that is no valid UTF-8. */
static size_t character_size(const uint8_t *bytes)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t size = __builtin_clz(~((uint32_t)bytes[0] << 24));
	uint32_t code = bytes[0] & 0x7f >> size;

	if (size < 2 || size > 4)
		return !size;
	for (size_t i = 1; i < size; i++) {
		if (bytes[i] >> 6 != 2)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code < least[size] || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? 0 : size;
}

/* Return @string as valid UTF-8, and if it is for a @terminal, with no control characters. */
char *utf8_clean(const char *string, bool terminal)
{
	char *clean = allocated(calloc(strlen(string) + 1, strlen(REPLACEMENT))), *end = clean;

	for (size_t size; *string; string += size ?: 1) {
		const uint8_t *bytes = (const uint8_t *)string;
		bool control = *bytes < ' ' || *bytes == 0x7f ||
			       (*bytes == 0xc2 && bytes[1] < 0xa0);

		size = character_size(bytes);
		end = size && !(terminal && control) ? mempcpy(end, string, size) :
						       stpcpy(end, REPLACEMENT);
	}
	return clean;
}
