// SPDX-License-Identifier: GPL-2.0-only

#include "keyring.h"
#include "report.h"
#include "util/secret.h"

struct known_key {
	struct known_key *next;
	uint8_t identifier[IDENTIFIER_SIZE];
	enum verdict verdict;
	struct secret master;
};

static const struct secret *given_secret(struct keyring *ring)
{
	const struct options *opt = ring->opt;

	if (ring->given.data)
		return &ring->given;
	if (opt->master_key_file) {
		ring->given = secret_from_file(opt->master_key_file, 0, 0);
	} else {
		char *question = text("Enter passphrase for %s", opt->path);

		ring->given = passphrase_read(&opt->key_file, question);
		free(question);
	}
	return &ring->given;
}

static bool identifies(const struct secret *master, const struct policy *policy)
{
	uint8_t identifier[IDENTIFIER_SIZE];

	derive(identifier, sizeof(identifier), master, FOR_IDENTIFIER, NULL, 0);
	return !memcmp(identifier, policy->identifier, sizeof(identifier));
}

static enum verdict try_master_key(struct keyring *ring, struct secret *master,
				   const struct policy *policy)
{
	const struct secret *given = given_secret(ring);

	if (given->size < MIN_MASTER_KEY_SIZE || given->size > MAX_MASTER_KEY_SIZE)
		errx(STATUS_WRONG_KEY, "a master key has 16 to 64 raw bytes, and %s has %zu",
		     ring->opt->master_key_file, given->size);
	if (!identifies(given, policy))
		return KEY_WRONG;
	*master = secret_new(given->size);
	memcpy(master->data, given->data, given->size);
	return KEY_RIGHT;
}

/* What is learnt on the way through a policy's slots */
struct search {
	const struct policy *policy;
	struct secret *master;
	bool refused, broken;
	char *absent;			/* a protector that is in neither place */
};

static void try_slot(struct keyring *ring, struct search *search, const PolicyFile__Slot *slot)
{
	struct secret *master = search->master;
	bool found = false;

	for (enum place place = 0; place < PLACES && !master->data; place++) {
		ProtectorFile *protector = metadata_protector(ring->meta, place, slot->protector);
		enum verdict verdict;

		if (!protector)
			continue;
		found = true;
		verdict = protector_open(master, protector, slot, given_secret(ring));
		protector_file__free_unpacked(protector, NULL);
		if (verdict == KEY_RIGHT && !identifies(master, search->policy)) {
			warnx("the protector %s gives another policy's key", slot->protector);
			crypt_safe_free(master->data);
			*master = (struct secret){};
			verdict = KEY_UNTESTED;
		}
		search->refused |= verdict == KEY_WRONG;
		search->broken |= verdict == KEY_UNTESTED;
	}
	if (!found && !search->absent)
		search->absent = allocated(strdup(slot->protector));
}

static enum verdict try_protectors(struct keyring *ring, struct secret *master,
				   const struct policy *policy)
{
	struct search search = { .policy = policy, .master = master };
	bool found = false;

	ring->meta->damaged = false;
	for (enum place place = 0; place < PLACES && !master->data; place++) {
		PolicyFile *file = metadata_policy(ring->meta, place, policy);

		if (!file)
			continue;
		found = true;
		for (size_t i = 0; i < file->n_slots && !master->data; i++)
			try_slot(ring, &search, file->slots[i]);
		policy_file__free_unpacked(file, NULL);
	}
	if (!found)
		warnx("no .fscrypt folder has the policy %s; see --metadata and --master-key-file",
		      policy_name(policy).hex);
	if (search.absent && !master->data)
		warnx("the protector %s is not here; a login's needs --metadata ROOT/.fscrypt",
		      printable(search.absent));
	free(search.absent);
	if (master->data)
		return KEY_RIGHT;
	/* The passphrase may be right for a protector that is damaged. */
	return search.refused && !search.broken && !ring->meta->damaged ? KEY_WRONG : KEY_UNTESTED;
}

static const struct known_key *find(struct keyring *ring, const struct policy *policy)
{
	struct known_key *key;

	for (key = ring->known; key; key = key->next)
		if (!memcmp(key->identifier, policy->identifier, IDENTIFIER_SIZE))
			return key;
	key = allocated(calloc(1, sizeof(*key)));
	key->next = ring->known;
	ring->known = key;
	memcpy(key->identifier, policy->identifier, IDENTIFIER_SIZE);
	if (ring->opt->master_key_file)
		key->verdict = try_master_key(ring, &key->master, policy);
	else
		key->verdict = try_protectors(ring, &key->master, policy);
	return key;
}

const char *keyring_unlock(struct keyring *ring, struct cipher *cipher, const struct inode *inode,
			   bool *wrong)
{
	const struct known_key *key;
	const char *problem;

	*cipher = (struct cipher){};
	*wrong = false;
	if (!inode->encrypted)
		return NULL;
	problem = policy_problem(&inode->context.policy, inode->dev->fs->blocksize);
	if (problem)
		return problem;
	key = find(ring, &inode->context.policy);
	if (key->verdict == KEY_UNTESTED)
		return "its key cannot be found";
	*wrong = key->verdict == KEY_WRONG;
	if (*wrong)
		return "wrong passphrase or key";
	cipher_open(cipher, inode, &key->master);
	return NULL;
}

void keyring_release(struct keyring *ring)
{
	while (ring->known) {
		struct known_key *key = ring->known;

		ring->known = key->next;
		crypt_safe_free(key->master.data);
		free(key);
	}
	crypt_safe_free(ring->given.data);
}
