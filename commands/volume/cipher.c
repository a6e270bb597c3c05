// SPDX-License-Identifier: GPL-2.0-only
/* The spellings of a cipher */

#include <string.h>

#include "volume.h"

static const char *after(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) ? string : string + strlen(prefix);
}

/*
 * Find the AEAD in "aes-NAME-IV", "[capi:]NAME(aes)-IV" or "NAME", or return NULL.
 * *@iv_mode is "random" if @spec names none.
 */
const struct gemcrypt_algorithm *cipher_parse(const char *spec, const char **iv_mode)
{
	const char *name = after(after(spec, "capi:"), "aes-"), *dash = strrchr(name, '-');
	const struct gemcrypt_algorithm *cipher = gemcrypt_algorithm_by_name(name);

	*iv_mode = "random";
	if (!cipher && dash) {
		cipher = gemcrypt_algorithm_by_name(text("%.*s", (int)(dash - name), name));
		*iv_mode = dash + 1;
	}
	return cipher && cipher->type == GEMCRYPT_AEAD ? cipher : NULL;
}

/* cryptsetup cuts a name at a hyphen, so the module has each such name without it too. */
static const char *unhyphenated(const char *name)
{
	const char *dash = strchr(name, '-');

	return dash ? text("%.*s%s", (int)(dash - name), name, dash + 1) : name;
}

char *cipher_for_header(const struct gemcrypt_algorithm *cipher)
{
	/* Given this spelling, stock cryptsetup assumes these sizes, and opens the volume. */
	if (cipher->iv_size == 16 && cipher->tag_size == 16)
		return text("%s(aes)-random", unhyphenated(cipher->name));
	return text("aes-%s-random", unhyphenated(cipher->name));
}

char *cipher_for_table(const struct gemcrypt_algorithm *cipher)
{
	return text("capi:%s(aes)-random", unhyphenated(cipher->name));
}
