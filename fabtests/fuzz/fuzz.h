/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdlib.h>
#include <string.h>

#include "model/base.h"

/* libFuzzer's entry point. A target aborts where a parser's promise does not hold. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
