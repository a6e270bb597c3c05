// SPDX-License-Identifier: GPL-2.0-only
/* gemcrypt-rescue: read a volume with no module and no root */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "rescue.h"

/* By default libcryptsetup logs to standard output, where the plaintext may go. */
static void log_to_stderr(int level, const char *message, void *unused)
{
	if (level == CRYPT_LOG_ERROR)
		fprintf(stderr, "gemcrypt-rescue: %s", message);
}

/*
 * A parent may leave these streams non-blocking, which would lose a passphrase that
 * comes late, or a message. They may be shared, so they are put back at exit.
 */
static const int waiting_streams[] = { STDIN_FILENO, STDERR_FILENO };
static int stream_flags[COUNT(waiting_streams)];

static void restore_streams(void)
{
	for (size_t i = 0; i < COUNT(waiting_streams); i++)
		if (stream_flags[i] & O_NONBLOCK)
			fcntl(waiting_streams[i], F_SETFL, stream_flags[i]);
}

static void make_streams_wait(void)
{
	for (size_t i = 0; i < COUNT(waiting_streams); i++) {
		stream_flags[i] = fcntl(waiting_streams[i], F_GETFL);
		fcntl(waiting_streams[i], F_SETFL, stream_flags[i] & ~O_NONBLOCK);
	}
	atexit(restore_streams);
}

static void prepare_process(void)
{
	int fd;

	/* If a standard stream is closed, keep our files from taking its number. */
	do {
		fd = open("/dev/null", O_RDONLY);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
	make_streams_wait();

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

int main(int argc, char **argv)
{
	struct volume vol = {};
	struct options opt;
	enum status status;

	options_parse(&opt, argc, argv);
	prepare_process();
	volume_open(&vol, opt.volume);
	if (!opt.verify)
		output_check(&opt);

	if (opt.plain)
		plain_open(&vol, &opt);
	else
		luks_open(&vol, &opt);
	if (opt.verify && !vol.segments[0].cipher.tag_size)
		die("%s has no tags, so nothing can be verified", vol.path);
	if (opt.plain || opt.header)
		contents_check_key(&vol);

	status = copy_volume(&vol, &opt);
	volume_close(&vol);
	return status;
}
