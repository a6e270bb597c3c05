// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <unistd.h>

#include "util/confirm.h"

/* What was printed may be the only trace of what is about to be overwritten. */
void require_report(void)
{
	/* A pipe or a terminal cannot be synced. */
	if (fflush(stdout) || ferror(stdout) || (fsync(STDOUT_FILENO) && errno != EINVAL))
		die("cannot write the report, so nothing was changed");
}

/* Unlike cryptsetup, ask even if standard input is no terminal. */
void confirm(void)
{
	char answer[8] = "", c;
	size_t length = 0;

	if (fputs("Type YES in capitals to go on: ", stderr) < 0)
		die("cannot show the question, so nothing was changed");
	/* Byte by byte, as a passphrase may follow */
	while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n')
		if (length < sizeof(answer) - 1)
			answer[length++] = c;
	if (!isatty(STDIN_FILENO))
		fputc('\n', stderr);
	if (strcmp(answer, "YES"))
		die("nothing was changed; in a script, give --batch-mode");
}
