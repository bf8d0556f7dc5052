/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What a loop's cards allow. */
#ifndef RIG_DECIDE_CARD_H
#define RIG_DECIDE_CARD_H

#include "rig/model/card.h"

struct rig_ceiling {
	double payload_bps;	/* of both ways together, if both are in use; 0 if not known */
	const char *limited_by; /* "link" or "pcie"; NULL if not known */
};

/* No run can beat this with messages of @size. @family is AF_INET or AF_INET6. */
struct rig_ceiling rig_ceiling(const struct rig_card cards[2], int family, size_t size,
			       bool both_ways);

/* Why the card's PCIe link cannot feed its port, or "" if it can or that is not known. */
struct rig_text rig_pcie_shortfall(const struct rig_card *card);

#endif
