/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The side that has fi_loopnic_vm's own descriptors. It touches none before the command begins. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "streams.h"

static struct layout layout;
static int terminal = -1, to_guest, input_to_guest;
static sigset_t resize_signal;
static volatile sig_atomic_t is_raw;

static void restore_terminal(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSANOW, &layout.modes);
}

static void on_termination(int number)
{
	restore_terminal();
	_exit(128 + number);
}

/* A short message is one atomic write, so it cannot split another. */
static void *pass_resizes_on(void *unused)
{
	static struct message message = { MESSAGE_RESIZE, .length = sizeof(message.window) };
	int number;

	while (!sigwait(&resize_signal, &number))
		if (!ioctl(terminal, TIOCGWINSZ, &message.window))
			message_send(to_guest, &message);
	return NULL;
}

static void *pass_input_on(void *unused)
{
	static struct message message;

	do
		message_fill(&message, STREAM_IN, STDIN_FILENO);
	while (message_send(input_to_guest, &message) && message.length);
	return NULL;
}

static bool is_same_file(int one, int other)
{
	struct stat a, b;

	return !fstat(one, &a) && !fstat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void find_layout(bool pass_input)
{
	static const int writable_first[] = { STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO };

	for (int i = 0; i < 3; i++) {
		int fd = writable_first[i];

		layout.stream[fd] = fd == STDIN_FILENO && !pass_input ? STREAMS : (enum stream)fd;
		if (layout.stream[fd] == STREAMS || !isatty(fd) ||
		    (fd == STDERR_FILENO && terminal >= 0 && !is_same_file(terminal, fd)))
			continue;
		layout.stream[fd] = STREAM_TERMINAL;
		if (terminal < 0)
			terminal = fd;
	}
	/* After 2>&1, one pipe keeps the order of the lines. */
	if (is_same_file(STDOUT_FILENO, STDERR_FILENO))
		layout.stream[STDERR_FILENO] = layout.stream[STDOUT_FILENO];
}

/* With the keyboard the guest's terminal edits lines and sends signals. Only one of the two adds
 * \r. */
static void share_terminal(struct layout *guest)
{
	bool has_keyboard = layout.stream[STDIN_FILENO] == STREAM_TERMINAL;
	struct termios raw;

	tcgetattr(has_keyboard ? STDIN_FILENO : terminal, &layout.modes);
	ioctl(terminal, TIOCGWINSZ, &guest->window);
	guest->modes = raw = layout.modes;
	cfmakeraw(&raw);
	if (!has_keyboard || terminal != STDOUT_FILENO) {
		raw.c_oflag = layout.modes.c_oflag;
		guest->modes.c_oflag &= ~OPOST;
	}
	is_raw = has_keyboard;
	if (has_keyboard)
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

static void begin(struct message *message, bool pass_input)
{
	pthread_t thread;

	find_layout(pass_input);
	message->layout = layout;
	message->length = sizeof(layout);
	if (terminal >= 0)
		share_terminal(&message->layout);
	message_send(to_guest, message);
	if ((terminal >= 0 && pthread_create(&thread, NULL, pass_resizes_on, NULL)) ||
	    (pass_input && pthread_create(&thread, NULL, pass_input_on, NULL)))
		on_termination(SIGABRT);
}

/* Returns false if output was lost that somebody wanted. */
static bool write_output(struct message *message)
{
	static bool is_closed[STREAMS];
	bool to_terminal = message->stream == STREAM_TERMINAL, wanted;

	if (is_closed[message->stream] ||
	    write_all(to_terminal ? terminal : message->stream, message->bytes, message->length) ||
	    to_terminal)
		return true;
	wanted = errno != EPIPE;
	if (wanted)
		warn("the command's output");
	is_closed[message->stream] = true;
	message->kind = MESSAGE_CLOSE;
	message->length = 0;
	message_send(to_guest, message);
	return !wanted;
}

static int open_pipe(const char *name, int flags)
{
	int fd = open(name, flags);

	if (fd < 0)
		err(STREAMS_FAILED, "%s", name);
	return fd;
}

int serve_outside(const char *folder, bool pass_input)
{
	static struct message message;
	int from_guest, status = 0;

	program_invocation_short_name = "fi_loopnic_vm";
	if (chdir(folder))
		err(STREAMS_FAILED, "%s", folder);
	signal(SIGTERM, on_termination);
	signal(SIGHUP, on_termination);
	sigemptyset(&resize_signal);
	sigaddset(&resize_signal, SIGWINCH);
	sigprocmask(SIG_BLOCK, &resize_signal, NULL);
	from_guest = open_pipe("streams.out", O_RDONLY);
	to_guest = open_pipe("streams.in", O_RDWR);
	input_to_guest = open_pipe("input.in", O_RDWR);

	while (message_receive(from_guest, &message)) {
		if (message.kind == MESSAGE_BEGIN)
			begin(&message, pass_input);
		else if (message.kind == MESSAGE_END)
			message_send(to_guest, &message);
		else if (!write_output(&message))
			status = STREAMS_FAILED;
	}
	restore_terminal();
	return status;
}
