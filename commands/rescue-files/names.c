// SPDX-License-Identifier: GPL-2.0-only

#include <openssl/sha.h>

#include "names.h"
#include "report.h"

#define MIN_HCTR2_SIZE	16

/* The kernel's layout. Only as much of it as the name needs is encoded. */
struct locked_name {
	uint32_t hash[2];
	uint8_t head[149];
	uint8_t digest_of_rest[SHA256_DIGEST_LENGTH];
};

/* base64url, with no padding */
static char *encode(const void *bytes, size_t size)
{
	char *result = allocated(malloc(round_up(size, 3) / 3 * 4 + 1));

	EVP_EncodeBlock((uint8_t *)result, bytes, size);
	for (char *letter = result; *letter; letter++) {
		if (*letter == '+')
			*letter = '-';
		else if (*letter == '/')
			*letter = '_';
	}
	result[strcspn(result, "=")] = '\0';
	return result;
}

static char *locked_name(const uint8_t *stored, size_t size, const uint32_t hash[2])
{
	struct locked_name name = { .hash = { hash[0], hash[1] } };
	size_t head = min_u64(size, sizeof(name.head)), used = sizeof(name.hash) + head;

	memcpy(name.head, stored, head);
	if (size > head) {
		openssl_check(SHA256(stored + head, size - head, name.digest_of_rest));
		used += sizeof(name.digest_of_rest);
	}
	return encode(&name, used);
}

char *name_decode(const struct cipher *cipher, const void *stored, size_t size,
		  const uint32_t hash[2])
{
	char *name;
	bool valid;

	if (cipher->mode == MODE_HCTR2)
		return size < MIN_HCTR2_SIZE ? NULL : locked_name(stored, size, hash);

	name = memcpy(allocated(calloc(size + 1, 1)), stored, size);
	if (cipher->mode)
		valid = cipher_decrypt_name(cipher, name, size) &&
			is_zero((uint8_t *)name + strlen(name), size - strlen(name));
	else
		valid = strlen(name) == size;
	if (valid && *name)
		return name;
	free(name);
	return NULL;
}
