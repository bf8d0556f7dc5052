/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reading a port's card. */
#ifndef RIG_OBSERVE_CARD_H
#define RIG_OBSERVE_CARD_H

#include "rig/model/card.h"

/*
 * After rig_observe_details(). @link is the netdev that has the address in use, or 0. This opens
 * the device. Some cards show their serial number to root only.
 */
struct rig_card rig_observe_card(const struct rig *rig, const struct rig_port *port, int link);
/* The part of that which is in a PCI function's @folder of sysfs, and in those above it. */
void rig_observe_pci(const char *folder, struct rig_card *card);

#endif
