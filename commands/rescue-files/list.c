// SPDX-License-Identifier: GPL-2.0-only

#include "list.h"
#include "report.h"
#include "walk.h"

static void print_protector(struct metadata *meta, const char *id)
{
	ProtectorFile *protector = metadata_protector(meta, ON_DEVICE, id) ?:
				   metadata_protector(meta, IN_FOLDER, id);

	printf("  protector %s: ", printable(id));
	if (!protector) {
		puts("not here; a login's needs --metadata ROOT/.fscrypt");
		return;
	}
	if (protector->kind == PROTECTOR_FILE__KIND__LOGIN)
		printf("login password of user %" PRId64 "\n", protector->user);
	else if (protector->kind == PROTECTOR_FILE__KIND__PASSPHRASE)
		printf("passphrase \"%s\"\n", printable(protector->title));
	else if (protector->kind == PROTECTOR_FILE__KIND__RAW_KEY)
		printf("raw key \"%s\"\n", printable(protector->title));
	else
		puts("of an unknown kind");
	protector_file__free_unpacked(protector, NULL);
}

static const char *print_directory(const struct node *node, void *data)
{
	const struct policy *policy = &node->inode.context.policy;
	struct metadata *meta = data;
	const char *problem;
	PolicyFile *file;

	if (!node->inode.encrypted)
		return NULL;
	puts(printable(node->path));
	policy_print(policy);
	problem = policy_problem(policy, meta->dev->fs->blocksize);
	if (problem)
		printf("  not readable: %s\n", problem);
	if (policy->version != 2)
		return NULL;

	meta->damaged = false;
	file = metadata_policy(meta, ON_DEVICE, policy) ?: metadata_policy(meta, IN_FOLDER, policy);
	if (file) {
		for (size_t i = 0; i < file->n_slots; i++)
			print_protector(meta, file->slots[i]->protector);
		policy_file__free_unpacked(file, NULL);
	} else {
		puts("  no protectors here; see --metadata and --master-key-file");
	}
	if (meta->damaged)
		report_loss(node->path, "some of its files in .fscrypt are damaged");
	return NULL;
}

void list_directories(struct metadata *meta)
{
	struct walk walk = { .dev = meta->dev, .visit = print_directory, .data = meta };

	walk_tree(&walk, EXT2_ROOT_INO, "/");
}
