// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/progress.h"

#define MIB		1048576.0
#define REDRAW_SECONDS	0.2
#define SLOW_SECONDS	2

static const char bar[] = "########################";
static double started, next_draw;
static uint64_t total_bytes;
static bool disabled, enabled, mid_line;

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

void progress_disable(void)
{
	disabled = true;
}

void progress_start(uint64_t total)
{
	enabled = total && !disabled && isatty(STDERR_FILENO);
	total_bytes = total;
	started = clock_seconds();
	next_draw = started;
}

/* For a search that usually ends at once, and then should show nothing */
void progress_start_if_slow(uint64_t total)
{
	progress_start(total);
	next_draw += SLOW_SECONDS;
}

void progress_update(uint64_t done)
{
	double now = clock_seconds(), part, rate;
	int width = sizeof(bar) - 1, filled;
	unsigned long left;

	if (!enabled || !done || (now < next_draw && !(mid_line && done == total_bytes)))
		return;
	part = (double)done / total_bytes;
	filled = part * width;
	rate = done / (now - started + 0.000001);
	left = (total_bytes - done) / rate;
	fprintf(stderr, "\r[%.*s%*s] %3d%% %8.0f MiB %5.0f MiB/s %3lu:%02lu:%02lu left",
		filled, bar, width - filled, "", (int)(part * 100), done / MIB, rate / MIB,
		left / 3600, left / 60 % 60, left % 60);
	next_draw = now + REDRAW_SECONDS;
	mid_line = true;
}

/* End the bar's line, so that a message can follow. */
void progress_break(void)
{
	if (mid_line)
		fputc('\n', stderr);
	mid_line = false;
}
