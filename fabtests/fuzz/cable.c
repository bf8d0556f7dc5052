/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A line of `cable`'s arguments, and then frames, each behind one byte of length. */
#include <math.h>

#include "fuzz.h"
#include "../../vm/relay/request.h"
#include "../../vm/relay/switch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct request_wiring wiring = { { { 0x03, 0x01 }, { 0x1c, 0x04, true } }, 2 };
	static struct line line;
	const uint8_t *end = memchr(data, '\n', size);
	size_t at = end ? (size_t)(end - data) : size;
	char *words = strndup((const char *)data, at);
	struct request request = request_parse(words, &wiring, 1);
	struct switch_table table = { 0x1c, size % 2 };
	struct line_frame *frame;

	free(words);
	if ((request.verb == REQUEST_REFUSED) != !(request.nics | request.receivers) ||
	    request.nics > 0x1c)
		abort();
	line_init(&line, 0);
	line_impair(&line, &request.faults);
	for (at++; at < size && at + data[at] < size; at += 1 + data[at]) {
		uint8_t *copy = memcpy(malloc(data[at] ? data[at] : 1), data + at + 1, data[at]);

		line_send(&line, copy, data[at], 1);
		if (switch_forward(&table, 2, copy, data[at]) & ~table.nics)
			abort();
		free(copy);
	}
	line_repair(&line);
	while ((frame = line_receive(&line, 1)))
		free(frame);
	if (!isinf(line_next_arrival(&line)))
		abort();
	return 0;
}
