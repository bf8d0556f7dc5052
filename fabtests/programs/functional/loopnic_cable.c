/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The witness: counts frames in QEMU's capture of a cable, which is taken outside the guest. */
#include <pcap/pcap.h>
#include <stdio.h>
#include <stdlib.h>

static char buffer[1 << 19];

static _Noreturn void die(const char *what, const char *why)
{
	fprintf(stderr, "loopnic_cable: %s: %s\n", what, why);
	exit(2);
}

static void add_frame(u_char *total, const struct pcap_pkthdr *header, const u_char *frame)
{
	*(unsigned long long *)total += header->len;
}

static unsigned long long count_bytes(const char *path, long offset, const char *filter)
{
	char error[PCAP_ERRBUF_SIZE];
	unsigned long long total = 0;
	struct bpf_program program;
	FILE *file = fopen(path, "rb");
	pcap_t *capture;

	if (!file || setvbuf(file, buffer, _IOFBF, sizeof(buffer)))
		die(path, "cannot be opened");
	capture = pcap_fopen_offline(file, error);
	if (!capture)
		die(path, error);
	if (offset > ftell(file) && fseek(file, offset, SEEK_SET))
		die(path, "cannot seek");
	if (pcap_compile(capture, &program, filter, 1, PCAP_NETMASK_UNKNOWN) ||
	    pcap_setfilter(capture, &program))
		die(filter, pcap_geterr(capture));

	/* An error is expected only at the very end, where QEMU may be writing a frame. */
	if (pcap_loop(capture, -1, add_frame, (u_char *)&total) && !feof(file))
		die(path, pcap_geterr(capture));
	pcap_freecode(&program);
	pcap_close(capture);
	return total;
}

int main(int argc, char **argv)
{
	if (argc < 4)
		die("usage",
		    "loopnic_cable FILE OFFSET FILTER...: prints the bytes that match each");
	for (int i = 3; i < argc; i++)
		printf("%llu%c", count_bytes(argv[1], strtol(argv[2], NULL, 10), argv[i]),
		       i + 1 < argc ? ' ' : '\n');
	return 0;
}
