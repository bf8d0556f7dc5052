/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libfabric's settings, as this process has them. */
#ifndef RIG_ENVIRONMENT_H
#define RIG_ENVIRONMENT_H

#define RIG_VERBS_PREFIX "FI_VERBS_"
#define RIG_RXM_PREFIX "FI_OFI_RXM_"

/* Lists are divided by spaces. A space within a value stands as "?". */
struct rig_environment {
	int libfabric_major, libfabric_minor; /* 0 where they are not known */
	char provider[1024];		      /* FI_PROVIDER */
	char variables[2048];		      /* NAME=VALUE for each one of verbs and ofi_rxm */
	char file[256];			      /* the libfabric.conf that was read, if any */
	char from_file[1024];		      /* the names whose values came from it */
};

#endif
