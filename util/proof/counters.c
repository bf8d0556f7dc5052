/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/drivers.h"

const char *const counter_source_names[COUNTER_SOURCES] = {
	[SOURCE_NETDEV] = "netdev",
	[SOURCE_ETHTOOL] = "ethtool",
	[SOURCE_HW_COUNTERS] = "hw_counters",
	[SOURCE_PORT_COUNTERS] = "counters",
	[SOURCE_LINK] = "link",
	[SOURCE_LO] = "lo",
	[SOURCE_TCP] = "tcp",
	[SOURCE_TCP_MIB] = "tcp_mib",
	[SOURCE_UDP] = "udp",
	[SOURCE_UDP6] = "udp6",
	[SOURCE_OTHER_LINKS] = "other_links",
};

const char *const counter_role_names[COUNTER_ROLES] = {
	[ROLE_WIRE_SENT] = "sent",
	[ROLE_WIRE_RECEIVED] = "received",
	[ROLE_WIRE_PACKETS] = "sent_packets",
	[ROLE_WIRE_PAUSES] = "pauses",
	[ROLE_ACTIVITY] = "activity",
	[ROLE_INSIDE] = "inside",
	[ROLE_ARRIVALS] = "arrivals",
	[ROLE_TAKEN_IN] = "taken_in",
	[ROLE_OTHER_UDP] = "lookalikes",
	[ROLE_OTHER_NETDEVS] = "other_netdevs",
	[ROLE_BROADCASTS] = "broadcasts",
	[ROLE_ACTIVITY_PACKETS] = "activity_packets",
	[ROLE_TAKEN_IN_PACKETS] = "taken_in_packets",
	[ROLE_ERROR] = "error",
	[ROLE_BENIGN] = "benign",
};

const char *const error_class_names[ERROR_CLASSES] = {
	[CLASS_NONE] = "none",		 [CLASS_CABLE] = "cable", [CLASS_CONGESTION] = "congestion",
	[CLASS_HOST_DROP] = "host_drop", [CLASS_RETRY] = "retry", [CLASS_TIMEOUT] = "timeout",
	[CLASS_PATH] = "path",
};

const struct counter *driver_counter(const struct driver *driver, enum counter_role role)
{
	foreach_counter(counter, driver)
		if (counter->role == role)
			return counter;
	return NULL;
}

/* Where a card has a wider counter, it passes this value. A wrap cannot be told from a reset. */
static bool is_saturated(const struct counter *counter, uint64_t value)
{
	return counter->bits > 0 && counter->bits < 64 &&
	       value == (UINT64_C(1) << counter->bits) - 1;
}

struct count counter_rise(const struct counter *counter, struct count before, struct count after)
{
	uint64_t unit = counter->unit > 0 ? (uint64_t)counter->unit : 1;

	if (!before.known || !after.known || after.value < before.value ||
	    is_saturated(counter, after.value))
		return (struct count){ 0 };
	return (struct count){ true, (after.value - before.value) * unit };
}
