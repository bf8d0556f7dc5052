/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Why nothing was heard. The cable is blamed only when nothing else explains it. */
#ifndef RIG_SILENCE_H
#define RIG_SILENCE_H

#include "rig/decide/path.h"
#include "rig/model/firewall.h"

/* What link-scope probes between two ports showed. */
enum rig_hearing {
	RIG_HEARING_UNKNOWN, /* they could not be sent, or the firewall may have had them */
	RIG_HEARING_NOTHING,
	RIG_HEARING_EACH_OTHER,
};

/* For a path that passed the static checks, and on which a connection ended with @failure. */
enum rig_effect rig_explain_no_answer(const struct rig *rig, const struct rig_path *path,
				      enum rig_hearing hearing, const struct rig_firewall *firewall,
				      const char *failure, struct rig_findings *findings);

/* For a netdev that hears no probe: the chains that could drop even bare frames. */
enum rig_effect rig_check_netdev_chains(const struct rig *rig, const struct rig_firewall *firewall,
					int link, struct rig_findings *findings);
/* What would keep probes from pairing the ports of @loop, or any if it is NULL; else RIG_FINE. */
enum rig_effect rig_explain_unpaired(const struct rig *rig, const struct rig_loop *loop,
				     struct rig_findings *findings);

#endif
