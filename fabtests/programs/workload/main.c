/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "workload.h"

int main(int argc, char **argv)
{
	return workload_main(argc, argv);
}
