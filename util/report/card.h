/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A port's card and link, as JSON and as text. */
#ifndef REPORT_CARD_H
#define REPORT_CARD_H

#include <jansson.h>
#include <stdio.h>

#include "rig/model/card.h"
#include "rig/model/ledger.h"

/* Members to add to report_port()'s. The link's counts are rises in @counts, which may be NULL. */
json_t *card_json(const struct rig_card *card, const struct rig_port_ledger *counts,
		  struct rig_interval interval);

/* These take such a port's object, and leave out what is not known. */
struct rig_text card_pcie_text(const json_t *port);
struct rig_text card_link_text(const json_t *port);
void card_print(const json_t *port, FILE *out);

#endif
