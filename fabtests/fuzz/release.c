/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whatever os-release holds, the host gets a distribution's name of one line. */
#include "fuzz.h"
#include "observe/observe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FILE *file = fmemopen((void *)data, size, "r");
	struct host host = { 0 };

	read_os_release(file, &host);
	if (!*host.distribution || strchr(host.distribution, '\n'))
		abort();
	if (file)
		fclose(file);
	return 0;
}
