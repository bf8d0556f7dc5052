/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "proof/calibration.h"

#include <string.h>
#include <sys/param.h>

/* Headers add a third at InfiniBand's smallest MTU. */
#define MOST_WITH_HEADERS 1.4
/* Taking the background off can take a little too much. */
#define LEAST_OF_PAYLOAD 0.95
/* The payload of a packet, from the smallest MTU to a jumbo frame. */
#define LEAST_PACKET_PAYLOAD 200.0
#define MOST_PACKET_PAYLOAD 9000.0
/* What still counts as standing still; against the data, there are its acknowledgements. */
#define STILL_SHARE 0.05
#define ACKNOWLEDGEMENT_SHARE 0.35
/* With more background than this in a step, a counter tells nothing. */
#define MOST_BACKGROUND_SHARE 0.5
/* For a count of activity that no table knows: it may leave out headers, which are most of an ACK.
 */
#define UNKNOWN_SURPLUS_PERCENT 60

static const int units[] = { 1, 4, UNIT_PACKETS };

static bool is_payload(double count, int unit, double payload)
{
	if (unit == UNIT_PACKETS)
		return count >= payload / MOST_PACKET_PAYLOAD &&
		       count <= payload / LEAST_PACKET_PAYLOAD;
	return count * unit >= payload * LEAST_OF_PAYLOAD &&
	       count * unit <= payload * MOST_WITH_HEADERS;
}

static enum counter_class class_in_unit(const double *net, double noise, int unit, double payload)
{
	enum control_step with = net[CONTROL_OUT] >= net[CONTROL_IN] ? CONTROL_OUT : CONTROL_IN;
	double data = net[with], against = net[with == CONTROL_OUT ? CONTROL_IN : CONTROL_OUT];
	double loop = net[CONTROL_OWN_LOOP], far = net[CONTROL_FAR_LOOP];

	if (noise > MAX(data, loop) * MOST_BACKGROUND_SHARE)
		return FOLLOWS_NOTHING;
	if (is_payload(loop, unit, payload) && data <= loop * STILL_SHARE &&
	    far <= loop * STILL_SHARE)
		return FOLLOWS_LOOP;
	if (!is_payload(data, unit, payload) || against > data * ACKNOWLEDGEMENT_SHARE ||
	    far > data * STILL_SHARE)
		return FOLLOWS_NOTHING;
	if (loop <= data * STILL_SHARE)
		return with == CONTROL_OUT ? FOLLOWS_SENT : FOLLOWS_RECEIVED;
	if (is_payload(loop, unit, payload))
		return with == CONTROL_OUT ? FOLLOWS_ALL_SENT : FOLLOWS_ALL_RECEIVED;
	return FOLLOWS_NOTHING;
}

static double background(const struct control_run *control, const struct measured_counter *measured,
			 int step)
{
	int64_t idle_ms = control->ms[CONTROL_IDLE];

	return idle_ms > 0 ? (double)measured->rise[CONTROL_IDLE] * (double)control->ms[step] /
				     (double)idle_ms
			   : 0;
}

static void classify(const struct control_run *control, struct measured_counter *measured)
{
	double net[CONTROL_STEPS] = { 0 }, noise = 0;

	for (int step = CONTROL_OWN_LOOP; step < CONTROL_STEPS; step++) {
		double other = background(control, measured, step);

		net[step] = (double)measured->rise[step] - other;
		noise = MAX(noise, other);
	}
	measured->follows = FOLLOWS_NOTHING;
	for (size_t i = 0; i < ARRAY_SIZE(units) && !measured->follows; i++) {
		measured->follows = class_in_unit(net, noise, units[i], (double)control->payload);
		measured->counter.unit = units[i];
	}
}

/* A count for one queue, priority or size of frame has a longer name than that for all. */
static const struct measured_counter *best(const struct control_run *control,
					   enum counter_class follows, bool in_packets)
{
	const struct measured_counter *found = NULL;

	list_foreach(measured, control->counters)
		if (measured->follows == follows &&
		    (measured->counter.unit == UNIT_PACKETS) == in_packets &&
		    (!found || strlen(measured->counter.name) < strlen(found->counter.name)))
			found = measured;
	return found;
}

static bool has_wire_counters(const struct control_run *control)
{
	return best(control, FOLLOWS_SENT, false) && best(control, FOLLOWS_RECEIVED, false);
}

bool classify_counters(struct control_run *control)
{
	list_foreach(measured, control->counters)
		classify(control, measured);
	return has_wire_counters(control);
}

static const struct measured_counter *measurement_of(const struct control_run *control,
						     const struct counter *counter)
{
	list_foreach(measured, control->counters)
		if (measured->counter.source == counter->source &&
		    !strcmp(measured->counter.name, counter->name))
			return measured;
	return NULL;
}

/* The roles that a control tests. */
static const struct {
	enum counter_role role;
	enum counter_class follows;
} tested[] = {
	{ ROLE_WIRE_SENT, FOLLOWS_SENT },
	{ ROLE_WIRE_RECEIVED, FOLLOWS_RECEIVED },
	{ ROLE_WIRE_PACKETS, FOLLOWS_SENT },
	{ ROLE_ACTIVITY, FOLLOWS_ALL_SENT },
	{ ROLE_INSIDE, FOLLOWS_LOOP },
	{ ROLE_TAKEN_IN, FOLLOWS_ALL_RECEIVED },
	{ ROLE_ACTIVITY_PACKETS, FOLLOWS_ALL_SENT },
	{ ROLE_TAKEN_IN_PACKETS, FOLLOWS_ALL_RECEIVED },
};

/* One of a role's counters is enough, since a driver may split a count by address family. */
static bool passes(const struct control_run *control, const struct driver *table,
		   enum counter_role role, enum counter_class follows)
{
	foreach_counter(counter, table) {
		const struct measured_counter *measured =
			counter->role == role ? measurement_of(control, counter) : NULL;

		if (counter->role == role && counter_is_hosts(counter))
			return true;
		if (measured && measured->follows == follows &&
		    measured->counter.unit == counter->unit)
			return true;
	}
	return false;
}

static void replace(struct driver *driver, enum counter_role role,
		    const struct measured_counter *measured)
{
	size_t kept = 0;

	for (size_t i = 0; driver->counters[i].role; i++)
		if (driver->counters[i].role != role)
			driver->counters[kept++] = driver->counters[i];
	if (measured && kept < MAX_DRIVER_COUNTERS) {
		driver->counters[kept] = measured->counter;
		driver->counters[kept++].role = role;
	}
	driver->counters[kept].role = ROLE_NONE;
}

static const struct measured_counter *stand_in(const struct control_run *control,
					       const struct driver *driver, enum counter_role role,
					       enum counter_class follows)
{
	const struct measured_counter *in_bytes = best(control, follows, false),
				      *in_packets = best(control, follows, true);
	const struct counter *activity = driver_counter(driver, ROLE_ACTIVITY);

	if (role == ROLE_WIRE_PACKETS)
		return in_packets;
	/* Bytes will do in place of these. */
	if (role == ROLE_ACTIVITY_PACKETS || role == ROLE_TAKEN_IN_PACKETS)
		return NULL;
	if (role == ROLE_TAKEN_IN)
		return !activity ? NULL : activity->unit == UNIT_PACKETS ? in_packets : in_bytes;
	/* Packets of activity can be compared only with packets on the wire. */
	if (!in_bytes && role == ROLE_ACTIVITY && driver_counter(driver, ROLE_WIRE_PACKETS))
		return in_packets;
	return in_bytes;
}

static void report_wrong(const struct port *port, const struct counter *listed,
			 const struct measured_counter *found, struct findings *findings)
{
	add_finding(
		findings, FINDING_WRONG_COUNTER, NULL,
		"The table has %s %s as the \"%s\" counter of %s, but it failed the control. %s "
		"is used instead. Please send us the calibration.",
		counter_source_names[listed->source], listed->name,
		counter_role_names[listed->role], port->name, found ? found->counter.name : "None");
}

/* Counters that count loops too still show that both ports were busy, but no more. */
static struct driver without_wire_counters(const struct port *port, const struct driver *table,
					   const struct control_run *control,
					   struct findings *findings)
{
	const struct counter *listed = driver_counter(table, ROLE_WIRE_SENT);
	const struct measured_counter *measured = listed ? measurement_of(control, listed) : NULL;
	struct driver driver = *table;

	if (*port->physical_function) {
		add_finding(
			findings, FINDING_NOT_CALIBRATED, NULL,
			"%s is a virtual function. Its card can pass traffic to another function "
			"without any wire, and none of its counters shows that.",
			port->name);
	} else if (measured && measured->follows == FOLLOWS_ALL_SENT &&
		   port->transport == TRANSPORT_INFINIBAND) {
		/* That is usual there. A counter of the loops alone makes up for it. */
		driver.calibrated = passes(control, table, ROLE_INSIDE, FOLLOWS_LOOP);
		if (!driver.calibrated)
			replace(&driver, ROLE_INSIDE, NULL);
	} else if (measured && measured->follows == FOLLOWS_ALL_SENT) {
		driver.physical = false;
		add_finding(findings,
			    table->physical ? FINDING_WRONG_COUNTER : FINDING_NOT_CALIBRATED, NULL,
			    "%s of %s counts looped traffic too, and no other counter shows the "
			    "wire. The evidence is indirect.",
			    listed->name, port->name);
	} else if (measured && background(control, measured, CONTROL_OUT) * listed->unit >
				       (double)control->payload * STILL_SHARE) {
		add_finding(findings, FINDING_NOT_CALIBRATED, fix_run("fi_loopnic calibrate"),
			    "Other traffic on %s drowned the control, so the table of drivers "
			    "stands. Try again when the cable is quiet.",
			    port->name);
	} else {
		add_finding(findings, FINDING_NOT_CALIBRATED, NULL,
			    "No counter of %s follows traffic across and stands still for a loop, "
			    "so the table of drivers stands.",
			    port->name);
	}
	return driver;
}

struct driver calibrate_driver(const struct port *port, const struct driver *table,
			       const struct control_run *control, struct findings *findings)
{
	struct driver driver = *table;

	if (!has_wire_counters(control) || *port->physical_function)
		return without_wire_counters(port, table, control, findings);

	for (size_t i = 0; i < ARRAY_SIZE(tested); i++) {
		const struct counter *listed = driver_counter(table, tested[i].role);
		const struct measured_counter *found,
			*measured = listed ? measurement_of(control, listed) : NULL;

		if (passes(control, table, tested[i].role, tested[i].follows))
			continue;
		found = stand_in(control, &driver, tested[i].role, tested[i].follows);
		/* Other traffic can drown one counter and leave the rest. That shows no fault in
		 * it. */
		if (measured && !measured->follows && measured->rise[CONTROL_IDLE] &&
		    tested[i].role >= ROLE_WIRE_PACKETS)
			continue;
		if (measured && !measured->follows && listed->unit == UNIT_PACKETS &&
		    control->has_small_messages)
			continue;
		/* Older firmware lacks the count of loops. */
		if (listed && (measured || tested[i].role != ROLE_INSIDE))
			report_wrong(port, listed, found, findings);
		replace(&driver, tested[i].role, found);
		if (tested[i].role == ROLE_ACTIVITY)
			driver.surplus_percent = found && found->counter.unit == UNIT_PACKETS
							 ? 1
							 : UNKNOWN_SURPLUS_PERCENT;
	}
	driver.calibrated = driver.physical = true;
	driver.refresh_ms = control->settle_ms;
	return driver;
}
