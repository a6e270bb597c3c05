// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-rescue: read a KohiNoor or DaryaiNoor volume with no module and no root */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "rescue.h"

/* By default libcryptsetup logs to standard output, where the plaintext may go. */
static void log_to_stderr(int level, const char *message, void *unused)
{
	if (level == CRYPT_LOG_ERROR)
		fprintf(stderr, "gemcrypt-rescue: %s", message);
}

static void prepare_process(void)
{
	int fd;

	/* If a standard stream is closed, keep our files from taking its number. */
	do {
		fd = open("/dev/null", O_RDONLY);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);

	prctl(PR_SET_DUMPABLE, 0);	/* no keys in a core file */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	crypt_set_log_callback(NULL, log_to_stderr, NULL);
	/*
	 * With locking on, merely loading a LUKS2 header rewrites whichever of
	 * its two copies is damaged. With it off, the library only reads.
	 */
	if (crypt_metadata_locking(NULL, 0))
		die("cannot make libcryptsetup read-only");
}

static void volume_open(struct volume *vol, const char *path)
{
	struct stat st;
	off_t size;

	vol->path = path;
	vol->fd = open(path, O_RDONLY | O_NONBLOCK);
	if (vol->fd < 0 || fstat(vol->fd, &st))
		die_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
		die("%s is neither a file nor a block device", path);
	size = lseek(vol->fd, 0, SEEK_END);
	if (size < 0 || fcntl(vol->fd, F_SETFL, 0))
		die_errno("cannot read %s", path);
	vol->size = size;
	posix_fadvise(vol->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
}

int main(int argc, char **argv)
{
	struct volume vol = {};
	struct options opt;
	enum status status;

	options_parse(&opt, argc, argv);
	prepare_process();
	volume_open(&vol, opt.volume);
	output_check(&opt);

	if (opt.plain)
		plain_open(&vol, &opt);
	else
		luks_open(&vol, &opt);
	status = copy_volume(&vol, &opt);

	for (size_t i = 0; i < vol.count; i++)
		segment_free(&vol.segments[i]);
	return status;
}
