/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the layer relies on that libfabric's installed headers do not promise. */
#ifndef LOOPNIC_ABI_H
#define LOOPNIC_ABI_H

#include <rdma/fabric.h>

/* Private fi_getinfo flags, unchanged since libfabric 1.8. Both bypass the FI_PROVIDER filter. */
#define LOOPNIC_GETINFO_INTERNAL (1ULL << 58)
#define LOOPNIC_GETINFO_CORE_ONLY (1ULL << 59)
/* Any of these marks a call that another provider makes. */
#define LOOPNIC_GETINFO_PRIVATE (0xfULL << 58)

/* The legacy modes FI_MR_BASIC and FI_MR_SCALABLE, which cannot be mixed with the others. */
#define LOOPNIC_MR_LEGACY_MODES 3
/* FI_LOCAL_MR, the mode bit that goes with them. */
#define LOOPNIC_LEGACY_LOCAL_MR (1ULL << 55)

/* An address of the format FI_ADDR_IB_UD. */
struct loopnic_ud_name {
	uint8_t gid[16];
	uint32_t qp;
	uint8_t rest[12];
};

/* What rxm adds to each buffer of its pools. */
#define LOOPNIC_RXM_BUFFER_HEADER 512

/*
 * The newest versions of these calls in the running library. The versions that were current at
 * build time would drop the fields that struct fi_info's parts have gained since. And a link to
 * them would keep an older library from loading the layer, which then could not say why.
 */
struct loopnic_abi {
	__typeof__(fi_getinfo) *getinfo;
	__typeof__(fi_dupinfo) *dupinfo;
	__typeof__(fi_freeinfo) *freeinfo;
};

/* NULL if they cannot be found. */
const struct loopnic_abi *loopnic_abi(void);

#endif
