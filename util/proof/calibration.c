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

static const int units[] = { 1, 4, RIG_PACKETS };

static bool is_payload(double count, int unit, double payload)
{
	if (unit == RIG_PACKETS)
		return count >= payload / MOST_PACKET_PAYLOAD &&
		       count <= payload / LEAST_PACKET_PAYLOAD;
	return count * unit >= payload * LEAST_OF_PAYLOAD &&
	       count * unit <= payload * MOST_WITH_HEADERS;
}

static enum rig_counter_class class_in_unit(const double *net, double noise, int unit,
					    double payload)
{
	enum rig_step with = net[RIG_STEP_OUT] >= net[RIG_STEP_IN] ? RIG_STEP_OUT : RIG_STEP_IN;
	double data = net[with], against = net[with == RIG_STEP_OUT ? RIG_STEP_IN : RIG_STEP_OUT];
	double loop = net[RIG_STEP_OWN_LOOP], far = net[RIG_STEP_FAR_LOOP];

	if (noise > MAX(data, loop) * MOST_BACKGROUND_SHARE)
		return RIG_FOLLOWS_NOTHING;
	if (is_payload(loop, unit, payload) && data <= loop * STILL_SHARE &&
	    far <= loop * STILL_SHARE)
		return RIG_FOLLOWS_LOOP;
	if (!is_payload(data, unit, payload) || against > data * ACKNOWLEDGEMENT_SHARE ||
	    far > data * STILL_SHARE)
		return RIG_FOLLOWS_NOTHING;
	if (loop <= data * STILL_SHARE)
		return with == RIG_STEP_OUT ? RIG_FOLLOWS_SENT : RIG_FOLLOWS_RECEIVED;
	if (is_payload(loop, unit, payload))
		return with == RIG_STEP_OUT ? RIG_FOLLOWS_ALL_SENT : RIG_FOLLOWS_ALL_RECEIVED;
	return RIG_FOLLOWS_NOTHING;
}

static double background(const struct rig_control *control, const struct rig_measured *measured,
			 int step)
{
	int64_t idle_ms = control->ms[RIG_STEP_IDLE];

	return idle_ms > 0 ? (double)measured->rise[RIG_STEP_IDLE] * (double)control->ms[step] /
				     (double)idle_ms
			   : 0;
}

static void classify(const struct rig_control *control, struct rig_measured *measured)
{
	double net[RIG_STEPS] = { 0 }, noise = 0;

	for (int step = RIG_STEP_OWN_LOOP; step < RIG_STEPS; step++) {
		double other = background(control, measured, step);

		net[step] = (double)measured->rise[step] - other;
		noise = MAX(noise, other);
	}
	measured->follows = RIG_FOLLOWS_NOTHING;
	for (size_t i = 0; i < ARRAY_SIZE(units) && !measured->follows; i++) {
		measured->follows = class_in_unit(net, noise, units[i], (double)control->payload);
		measured->counter.unit = units[i];
	}
}

/* A count for one queue, priority or size of frame has a longer name than that for all. */
static const struct rig_measured *best(const struct rig_control *control,
				       enum rig_counter_class follows, bool in_packets)
{
	const struct rig_measured *found = NULL;

	rig_foreach(measured, control->counters)
		if (measured->follows == follows &&
		    (measured->counter.unit == RIG_PACKETS) == in_packets &&
		    (!found || strlen(measured->counter.name) < strlen(found->counter.name)))
			found = measured;
	return found;
}

static bool has_wire_counters(const struct rig_control *control)
{
	return best(control, RIG_FOLLOWS_SENT, false) && best(control, RIG_FOLLOWS_RECEIVED, false);
}

bool rig_classify(struct rig_control *control)
{
	rig_foreach(measured, control->counters)
		classify(control, measured);
	return has_wire_counters(control);
}

static const struct rig_measured *measurement_of(const struct rig_control *control,
						 const struct rig_counter *counter)
{
	rig_foreach(measured, control->counters)
		if (measured->counter.source == counter->source &&
		    !strcmp(measured->counter.name, counter->name))
			return measured;
	return NULL;
}

/* The roles that a control tests. */
static const struct {
	enum rig_counter_role role;
	enum rig_counter_class follows;
} tested[] = {
	{ RIG_WIRE_SENT, RIG_FOLLOWS_SENT },
	{ RIG_WIRE_RECEIVED, RIG_FOLLOWS_RECEIVED },
	{ RIG_WIRE_PACKETS, RIG_FOLLOWS_SENT },
	{ RIG_ACTIVITY, RIG_FOLLOWS_ALL_SENT },
	{ RIG_INSIDE, RIG_FOLLOWS_LOOP },
	{ RIG_TAKEN_IN, RIG_FOLLOWS_ALL_RECEIVED },
	{ RIG_ACTIVITY_PACKETS, RIG_FOLLOWS_ALL_SENT },
	{ RIG_TAKEN_IN_PACKETS, RIG_FOLLOWS_ALL_RECEIVED },
};

/* One of a role's counters is enough, since a driver may split a count by address family. */
static bool passes(const struct rig_control *control, const struct rig_driver *table,
		   enum rig_counter_role role, enum rig_counter_class follows)
{
	rig_foreach_counter(counter, table) {
		const struct rig_measured *measured =
			counter->role == role ? measurement_of(control, counter) : NULL;

		if (counter->role == role && rig_counter_is_hosts(counter))
			return true;
		if (measured && measured->follows == follows &&
		    measured->counter.unit == counter->unit)
			return true;
	}
	return false;
}

static void replace(struct rig_driver *driver, enum rig_counter_role role,
		    const struct rig_measured *measured)
{
	size_t kept = 0;

	for (size_t i = 0; driver->counters[i].role; i++)
		if (driver->counters[i].role != role)
			driver->counters[kept++] = driver->counters[i];
	if (measured && kept < RIG_MAX_DRIVER_COUNTERS) {
		driver->counters[kept] = measured->counter;
		driver->counters[kept++].role = role;
	}
	driver->counters[kept].role = RIG_NO_ROLE;
}

static const struct rig_measured *stand_in(const struct rig_control *control,
					   const struct rig_driver *driver,
					   enum rig_counter_role role,
					   enum rig_counter_class follows)
{
	const struct rig_measured *in_bytes = best(control, follows, false),
				  *in_packets = best(control, follows, true);
	const struct rig_counter *activity = rig_driver_counter(driver, RIG_ACTIVITY);

	if (role == RIG_WIRE_PACKETS)
		return in_packets;
	/* Bytes will do in place of these. */
	if (role == RIG_ACTIVITY_PACKETS || role == RIG_TAKEN_IN_PACKETS)
		return NULL;
	if (role == RIG_TAKEN_IN)
		return !activity ? NULL : activity->unit == RIG_PACKETS ? in_packets : in_bytes;
	/* Packets of activity can be compared only with packets on the wire. */
	if (!in_bytes && role == RIG_ACTIVITY && rig_driver_counter(driver, RIG_WIRE_PACKETS))
		return in_packets;
	return in_bytes;
}

static void report_wrong(const struct rig_port *port, const struct rig_counter *listed,
			 const struct rig_measured *found, struct rig_findings *findings)
{
	rig_report(findings, RIG_WRONG_COUNTER, NULL,
		   "The table has %s %s as the \"%s\" counter of %s, but it failed the control. %s "
		   "is used instead. Please send us the calibration.",
		   rig_counter_source_names[listed->source], listed->name,
		   rig_counter_role_names[listed->role], port->name,
		   found ? found->counter.name : "None");
}

/* Counters that count loops too still show that both ports were busy, but no more. */
static struct rig_driver without_wire_counters(const struct rig_port *port,
					       const struct rig_driver *table,
					       const struct rig_control *control,
					       struct rig_findings *findings)
{
	const struct rig_counter *listed = rig_driver_counter(table, RIG_WIRE_SENT);
	const struct rig_measured *measured = listed ? measurement_of(control, listed) : NULL;
	struct rig_driver driver = *table;

	if (*port->physical_function) {
		rig_report(
			findings, RIG_NOT_CALIBRATED, NULL,
			"%s is a virtual function. Its card can pass traffic to another function "
			"without any wire, and none of its counters shows that.",
			port->name);
	} else if (measured && measured->follows == RIG_FOLLOWS_ALL_SENT &&
		   port->transport == RIG_INFINIBAND) {
		/* That is usual there. A counter of the loops alone makes up for it. */
		driver.calibrated = passes(control, table, RIG_INSIDE, RIG_FOLLOWS_LOOP);
		if (!driver.calibrated)
			replace(&driver, RIG_INSIDE, NULL);
	} else if (measured && measured->follows == RIG_FOLLOWS_ALL_SENT) {
		driver.physical = false;
		rig_report(findings, table->physical ? RIG_WRONG_COUNTER : RIG_NOT_CALIBRATED, NULL,
			   "%s of %s counts looped traffic too, and no other counter shows the "
			   "wire. The evidence is indirect.",
			   listed->name, port->name);
	} else if (measured && background(control, measured, RIG_STEP_OUT) * listed->unit >
				       (double)control->payload * STILL_SHARE) {
		rig_report(findings, RIG_NOT_CALIBRATED, rig_fix_run("fi_loopnic calibrate"),
			   "Other traffic on %s drowned the control, so the table of drivers "
			   "stands. Try again when the cable is quiet.",
			   port->name);
	} else {
		rig_report(findings, RIG_NOT_CALIBRATED, NULL,
			   "No counter of %s follows traffic across and stands still for a loop, "
			   "so the table of drivers stands.",
			   port->name);
	}
	return driver;
}

struct rig_driver rig_calibrate(const struct rig_port *port, const struct rig_driver *table,
				const struct rig_control *control, struct rig_findings *findings)
{
	struct rig_driver driver = *table;

	if (!has_wire_counters(control) || *port->physical_function)
		return without_wire_counters(port, table, control, findings);

	for (size_t i = 0; i < ARRAY_SIZE(tested); i++) {
		const struct rig_counter *listed = rig_driver_counter(table, tested[i].role);
		const struct rig_measured *found,
			*measured = listed ? measurement_of(control, listed) : NULL;

		if (passes(control, table, tested[i].role, tested[i].follows))
			continue;
		found = stand_in(control, &driver, tested[i].role, tested[i].follows);
		/* Other traffic can drown one counter and leave the rest. That shows no fault in
		 * it. */
		if (measured && !measured->follows && measured->rise[RIG_STEP_IDLE] &&
		    tested[i].role >= RIG_WIRE_PACKETS)
			continue;
		if (measured && !measured->follows && listed->unit == RIG_PACKETS &&
		    control->has_small_messages)
			continue;
		/* Older firmware lacks the count of loops. */
		if (listed && (measured || tested[i].role != RIG_INSIDE))
			report_wrong(port, listed, found, findings);
		replace(&driver, tested[i].role, found);
		if (tested[i].role == RIG_ACTIVITY)
			driver.surplus_percent = found && found->counter.unit == RIG_PACKETS
							 ? 1
							 : UNKNOWN_SURPLUS_PERCENT;
	}
	driver.calibrated = driver.physical = true;
	driver.refresh_ms = control->settle_ms;
	return driver;
}
