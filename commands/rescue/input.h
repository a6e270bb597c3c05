/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening VOLUME, and finding how much of it there is to read */
#ifndef GEMCRYPT_RESCUE_INPUT_H
#define GEMCRYPT_RESCUE_INPUT_H

#include "disk/volume.h"
#include "rescue/options.h"

struct input {
	struct volume vol;
	uint64_t write_mark;		/* from before anything was read */
	bool journal_lost, size_unknown;

	/* From input_measure() */
	uint64_t data_size;		/* the plaintext that is there */
	bool truncated;
	size_t odd_bytes;		/* past the last whole sector */
};

int open_to_read(const char *path);
void input_open(struct input *in, const char *path);
bool input_has_changed(const struct input *in);
void input_check_journal(struct input *in, const struct options *opt);
void input_load_integrity(struct input *in, size_t record_size);
void input_measure(struct input *in);

#endif /* GEMCRYPT_RESCUE_INPUT_H */
