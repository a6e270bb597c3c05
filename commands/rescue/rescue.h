/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * gemcrypt-rescue reads a volume in user space.
 *
 * luks.c or plain.c describes the volume to the reader in common/, and copy.c
 * writes its plaintext to the file that output.c has vetted. Errors are fatal:
 * they print a message and exit.
 */
#ifndef GEMCRYPT_RESCUE_H
#define GEMCRYPT_RESCUE_H

#include "../common/reader.h"
#include "../common/rescue_status.h"

#define MAX_KEY_SIZE	1024		/* a cipher's and HMAC's together */

#define bad_usage(...)	errx(STATUS_USAGE, __VA_ARGS__)

struct options {
	const char *volume, *output, *header;
	struct key_file key_file;
	const char *volume_key_file;
	uint64_t key_size;		/* in bytes, or 0 */
	uint64_t start, length;
	uint64_t resume_at;		/* or TO_THE_END */
	bool force, resume, skip_unreadable, verify;

	/* Plain mode, in the units of cryptsetup's options of the same names */
	bool plain, iv_large_sectors, systemd;
	const char *cipher, *hash;
	uint64_t offset, skip, sector_size;
};

struct input {
	struct volume vol;
	uint64_t write_mark;		/* from before anything was read */
	bool journal_lost, size_unknown;

	/* From input_measure() */
	uint64_t data_size;		/* the plaintext that is there */
	bool truncated;
	size_t odd_bytes;		/* past the last whole sector */
};

enum output_kind { OUTPUT_NONE, OUTPUT_STREAM, OUTPUT_FILE, OUTPUT_DEVICE };

/* Positions are the plaintext's. */
struct output {
	enum output_kind kind;
	int fd;
	uint64_t pos, end;		/* what is left to write */
	uint64_t kept;			/* an earlier run got this far */
};

/* options.c */
void options_parse(struct options *opt, int argc, char **argv);

/* luks.c, plain.c */
void luks_open(struct input *in, const struct options *opt);
void plain_open(struct input *in, const struct options *opt);

/* input.c */
int open_to_read(const char *path);
void input_open(struct input *in, const char *path);
void input_load_integrity(struct input *in, size_t record_size);
void input_check_journal(struct input *in, const struct options *opt);
void input_measure(struct input *in);
bool input_has_changed(const struct input *in);

/* contents.c */
uint64_t contents_size(const struct input *in);
bool contents_are_known(const struct input *in);
void contents_check_key(const struct input *in);

/* output.c */
void output_check(const struct options *opt);
void output_open(struct output *out, const struct volume *vol, const struct options *opt);

/* resume.c */
void resume_find(struct output *out, const struct volume *vol, const struct options *opt,
		 uint64_t size);

/* copy.c */
enum status copy_volume(const struct input *in, const struct options *opt);

#endif /* GEMCRYPT_RESCUE_H */
