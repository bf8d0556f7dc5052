/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading a port's card and link. Only the tool links this, since it needs generic netlink. */
#ifndef RIG_OBSERVE_CARD_H
#define RIG_OBSERVE_CARD_H

#include "rig/model/card.h"

/* After rig_observe_details(). @link is the netdev that has the address in use, or 0. */
struct rig_card rig_observe_card(const struct rig *rig, const struct rig_port *port, int link);
/* The counts since the driver was loaded. */
struct rig_link_health rig_observe_link_health(const struct rig *rig, const struct rig_port *port);

#endif
