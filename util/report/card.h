/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A port's card and link, as JSON and as text. */
#ifndef REPORT_CARD_H
#define REPORT_CARD_H

#include <jansson.h>
#include <stdio.h>

#include "rig/model/card.h"

/* Members to add to report_port()'s. @rise is that of the link's counts during the run. */
json_t *card_json(const struct rig_card *card, const struct rig_link_health *rise);
/* A few indented lines that begin with @port_name. What is not known is left out. */
void card_print(const char *port_name, const struct rig_card *card,
		const struct rig_link_health *rise, FILE *out);

#endif
