/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The side in the guest: runs the command on pipes and a terminal of its own. */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "streams.h"

/* A daemon that the command left behind may keep its streams open for ever. */
#define GRACE_SECONDS 5

static struct message message;
static struct layout layout;
static int port, ours[STREAMS] = { -1, -1, -1, -1 }, theirs[STREAMS + 1] = { -1, -1, -1, -1, -1 };

static int need(int result, const char *what)
{
	if (result < 0)
		err(STREAMS_FAILED, "%s", what);
	return result;
}

static void open_stream(enum stream stream)
{
	int ends[2];

	if (stream == STREAMS) {
		theirs[stream] = need(open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null");
		return;
	}
	if (stream == STREAM_TERMINAL)
		need(openpty(&ends[0], &ends[1], NULL, &layout.modes, &layout.window), "terminal");
	else
		need(pipe(ends), "pipe");
	ours[stream] = ends[stream == STREAM_IN];
	theirs[stream] = ends[stream != STREAM_IN];
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	/* So that every user can open /dev/stdout. */
	fchmod(theirs[stream], 0666);
}

static pid_t start(char **command)
{
	pid_t child = need(fork(), "fork");
	sigset_t none;

	if (child)
		return child;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	setsid();
	if (theirs[STREAM_TERMINAL] >= 0)
		ioctl(theirs[STREAM_TERMINAL], TIOCSCTTY, 0);
	for (int fd = 0; fd < 3; fd++)
		dup2(theirs[layout.stream[fd]], fd);
	execvp(command[0], command);
	err(STREAMS_FAILED, "%s", command[0]);
}

static void *pass_input_on(void *unused)
{
	static struct message input;
	int from = need(open("/run/vm/input", O_RDONLY | O_CLOEXEC), "input port");
	int to = ours[layout.stream[STDIN_FILENO]];

	while (message_receive(from, &input) && input.length)
		if (!write_all(to, input.bytes, input.length))
			break;
	if (layout.stream[STDIN_FILENO] == STREAM_IN)
		close(to);
	return NULL;
}

/* Returns how many bytes it passed on. */
static int pass_output_on(struct pollfd *source, enum stream stream)
{
	if (!message_fill(&message, stream, source->fd))
		source->fd = -1;
	else if (!message_send(port, &message))
		err(STREAMS_FAILED, "streams port");
	return (int)message.length;
}

static void obey(struct pollfd *sources)
{
	if (!message_receive(port, &message))
		errx(STREAMS_FAILED, "the streams port has closed");
	if (message.kind == MESSAGE_RESIZE)
		ioctl(ours[STREAM_TERMINAL], TIOCSWINSZ, &message.window);
	if (message.kind == MESSAGE_CLOSE) {
		close(ours[message.stream]);
		sources[message.stream].fd = -1;
	}
}

/* Passes output on until the command and its streams have ended, and returns its wait status. */
static int attend(pid_t child, const sigset_t *child_signal)
{
	enum { PORT = STREAM_IN, CHILD = STREAMS, GRACE, SOURCES };
	struct pollfd sources[SOURCES] = {
		[PORT] = { port, POLLIN },
		[STREAM_OUT] = { ours[STREAM_OUT], POLLIN },
		[STREAM_ERROR] = { ours[STREAM_ERROR], POLLIN },
		[STREAM_TERMINAL] = { ours[STREAM_TERMINAL], POLLIN },
		[CHILD] = { need(signalfd(-1, child_signal, 0), "signalfd"), POLLIN },
		[GRACE] = { need(timerfd_create(CLOCK_MONOTONIC, 0), "timerfd"), POLLIN },
	};
	int status = 0, left;

	for (bool is_open = true; is_open && !sources[GRACE].revents;) {
		need(poll(sources, SOURCES, -1), "poll");
		if (sources[CHILD].revents) {
			waitpid(child, &status, 0);
			sources[CHILD].fd = -1;
			/* Open till now, so that the command could close its terminal and open it
			 * again. */
			close(theirs[STREAM_TERMINAL]);
			timerfd_settime(sources[GRACE].fd, 0,
					&(struct itimerspec){ .it_value.tv_sec = GRACE_SECONDS },
					NULL);
		}
		if (sources[PORT].revents)
			obey(sources);
		is_open = sources[CHILD].fd >= 0;
		for (enum stream stream = STREAM_OUT; stream < STREAMS; stream++) {
			if (sources[stream].fd >= 0 && sources[stream].revents)
				pass_output_on(&sources[stream], stream);
			is_open |= sources[stream].fd >= 0;
		}
	}
	/* A slow reader may have used the grace up. A terminal holds more than FIONREAD tells. */
	for (enum stream stream = STREAM_OUT; stream < STREAMS; stream++) {
		left = stream == STREAM_TERMINAL ? 1 << 17
						 : fcntl(sources[stream].fd, F_GETPIPE_SZ);
		while (left > 0 && poll(&sources[stream], 1, 0) > 0)
			left -= pass_output_on(&sources[stream], stream);
	}
	return status;
}

static void ask(enum message_kind kind)
{
	message = (struct message){ kind };
	message_send(port, &message);
	do
		if (!message_receive(port, &message))
			errx(STREAMS_FAILED, "the streams port has closed");
	while (message.kind != kind);
}

int serve_inside(char **command)
{
	sigset_t child_signal;
	pthread_t thread;
	pid_t child;
	int status;

	port = need(open("/run/vm/streams", O_RDWR | O_CLOEXEC), "streams port");
	ask(MESSAGE_BEGIN);
	layout = message.layout;
	for (int fd = 0; fd < 3; fd++)
		if (theirs[layout.stream[fd]] < 0)
			open_stream(layout.stream[fd]);

	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_signal, NULL);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP },
		  NULL);
	child = start(command);
	for (enum stream stream = STREAM_IN; stream < STREAM_TERMINAL; stream++)
		close(theirs[stream]);
	if (layout.stream[STDIN_FILENO] != STREAMS &&
	    pthread_create(&thread, NULL, pass_input_on, NULL))
		errx(STREAMS_FAILED, "no thread for standard input");

	status = attend(child, &child_signal);
	ask(MESSAGE_END);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
