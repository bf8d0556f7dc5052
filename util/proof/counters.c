/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/drivers.h"

const char *const rig_counter_source_names[RIG_COUNTER_SOURCES] = {
	[RIG_NETDEV] = "netdev",
	[RIG_ETHTOOL] = "ethtool",
	[RIG_HW_COUNTERS] = "hw_counters",
	[RIG_PORT_COUNTERS] = "counters",
	[RIG_LINK] = "link",
	[RIG_LO] = "lo",
	[RIG_TCP] = "tcp",
	[RIG_TCP_MIB] = "tcp_mib",
	[RIG_UDP] = "udp",
	[RIG_UDP6] = "udp6",
	[RIG_OTHER_LINKS] = "other_links",
};

const char *const rig_counter_role_names[RIG_COUNTER_ROLES] = {
	[RIG_WIRE_SENT] = "sent",
	[RIG_WIRE_RECEIVED] = "received",
	[RIG_WIRE_PACKETS] = "sent_packets",
	[RIG_WIRE_PAUSES] = "pauses",
	[RIG_ACTIVITY] = "activity",
	[RIG_INSIDE] = "inside",
	[RIG_ARRIVALS] = "arrivals",
	[RIG_TAKEN_IN] = "taken_in",
	[RIG_LOOKALIKES] = "lookalikes",
	[RIG_OTHER_NETDEVS] = "other_netdevs",
	[RIG_BROADCASTS] = "broadcasts",
	[RIG_ACTIVITY_PACKETS] = "activity_packets",
	[RIG_TAKEN_IN_PACKETS] = "taken_in_packets",
	[RIG_ERROR] = "error",
	[RIG_BENIGN] = "benign",
};

const char *const rig_error_class_names[RIG_ERROR_CLASSES] = {
	[RIG_NO_CLASS] = "none",       [RIG_CABLE] = "cable", [RIG_CONGESTION] = "congestion",
	[RIG_HOST_DROP] = "host_drop", [RIG_RETRY] = "retry", [RIG_TIMEOUT] = "timeout",
	[RIG_PATH] = "path",
};

const struct rig_counter *rig_driver_counter(const struct rig_driver *driver,
					     enum rig_counter_role role)
{
	rig_foreach_counter(counter, driver)
		if (counter->role == role)
			return counter;
	return NULL;
}

/* Where a card has a wider counter, it passes this value. A wrap cannot be told from a reset. */
static bool is_saturated(const struct rig_counter *counter, uint64_t value)
{
	return counter->bits > 0 && counter->bits < 64 &&
	       value == (UINT64_C(1) << counter->bits) - 1;
}

struct rig_count rig_counter_rise(const struct rig_counter *counter, struct rig_count before,
				  struct rig_count after)
{
	uint64_t unit = counter->unit > 0 ? (uint64_t)counter->unit : 1;

	if (!before.known || !after.known || after.value < before.value ||
	    is_saturated(counter, after.value))
		return (struct rig_count){ 0 };
	return (struct rig_count){ true, (after.value - before.value) * unit };
}
