// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "policy.h"

#define VERSION_1_SIZE	28

bool context_parse(struct context *context, const void *stored, size_t size)
{
	const uint8_t *version = stored;

	*context = (struct context){};
	if (size == sizeof(*context) && *version == 2)
		memcpy(context, stored, size);
	else if (size == VERSION_1_SIZE && *version == 1)
		memcpy(context, stored, offsetof(struct policy, log2_unit));
	return context->policy.version;
}

const char *mode_algorithm(enum mode mode)
{
	if (mode == MODE_KOHINOOR)
		return "kohinoor";
	return mode == MODE_DARYAINOOR ? "daryainoor" : NULL;
}

static bool flags_are_valid(const struct policy *policy)
{
	switch (policy->flags & ~POLICY_PADDING) {
	case 0:
		return true;
	case POLICY_DIRECT_KEY:
		return policy->contents == policy->names;
	case POLICY_IV_INO_LBLK_64:
	case POLICY_IV_INO_LBLK_32:
		return policy->contents == MODE_XTS;
	}
	return false;
}

const char *policy_problem(const struct policy *policy, unsigned int block_size)
{
	bool gem_contents = mode_algorithm(policy->contents);
	bool gem_names = mode_algorithm(policy->names);
	bool paired = gem_contents ? policy->names == policy->contents ||
				     policy->names == MODE_HCTR2 : policy->contents == MODE_XTS;

	if (!gem_contents && !gem_names)
		return "its policy has neither of gemcrypt's modes; try a stock kernel";
	if (policy->version != 2 || !paired || !flags_are_valid(policy) ||
	    !is_zero(policy->reserved, sizeof(policy->reserved)) ||
	    (policy->log2_unit && (policy->log2_unit < __builtin_ctz(SECTOR_SIZE) ||
				   policy->log2_unit > __builtin_ctz(block_size))))
		return "its policy is not one that the patched kernel makes";
	return NULL;
}

struct policy_name policy_name(const struct policy *policy)
{
	struct policy_name name;

	for (size_t i = 0; i < IDENTIFIER_SIZE; i++)
		sprintf(name.hex + 2 * i, "%02x", policy->identifier[i]);
	return name;
}

static void print_mode(const char *purpose, uint8_t mode)
{
	static const char *const titles[UINT8_MAX + 1] = {
		[MODE_XTS] = "AES-256-XTS",
		[MODE_CTS] = "AES-256-CTS",
		[MODE_HCTR2] = "AES-256-HCTR2",
		[MODE_KOHINOOR] = "KohiNoor",
		[MODE_DARYAINOOR] = "DaryaiNoor",
	};

	if (titles[mode])
		printf("%s %s, ", purpose, titles[mode]);
	else
		printf("%s mode %u, ", purpose, mode);
}

void policy_print(const struct policy *policy)
{
	printf("  policy %s: ", policy->version == 2 ? policy_name(policy).hex : "of version 1");
	print_mode("contents", policy->contents);
	print_mode("names", policy->names);
	printf("padding %d", 4 << (policy->flags & POLICY_PADDING));
	if (policy->flags & POLICY_DIRECT_KEY)
		printf(", DIRECT_KEY");
	if (policy->flags & POLICY_IV_INO_LBLK_64)
		printf(", IV_INO_LBLK_64");
	if (policy->flags & POLICY_IV_INO_LBLK_32)
		printf(", IV_INO_LBLK_32");
	if (policy->log2_unit && policy->log2_unit < 32)
		printf(", data unit %u", 1U << policy->log2_unit);
	putchar('\n');
}
