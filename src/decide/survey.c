/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the losses and sizes of a survey say of the link. */
#include "decide/path.h"

#define ETHERNET_HEADER_BYTES 14
/* A busy switch may drop a datagram now and then. */
#define LEAST_FAILING_PERCENT 2

/* "12 of 100 from rxe0 (12%), and 9 of 100 from rxe1 (9%)" */
static struct text counts_text(const struct path *path, const struct path_survey *survey,
			       const int count[2])
{
	struct text text = { "" };

	for (int side = 0; side < 2; side++)
		text_join(&text, ", and ",
			  text_format("%d of %d from %s (%d%%)", count[side], survey->sent[side],
				      path->port[side]->name,
				      100 * count[side] / survey->sent[side])
				  .text);
	return text;
}

static enum effect report_path_mtu(const struct snapshot *snap, const struct path *path,
				   const struct path_survey *survey, struct findings *findings)
{
	bool has_fix = path->addr[0] && path->port[0]->transport != TRANSPORT_INFINIBAND &&
		       survey->largest >= LEAST_IPV6_MTU;

	return add_finding(
		findings, FINDING_PATH_MTU,
		has_fix ? fix_then(fix_mtu(snap, path->addr[0]->link, survey->largest),
				   fix_mtu(snap, path->addr[1]->link, survey->largest))
			: NULL,
		"%s and %s send packets of %d bytes, but the largest that passes between them has "
		"%d (a frame of %d). Raise the MTU of the switch or router on the way, or lower "
		"that of the ports.",
		port_text(snap, path->port[0]).text, port_text(snap, path->port[1]).text,
		survey->size_in_use, survey->largest, survey->largest + ETHERNET_HEADER_BYTES);
}

static enum effect report_loss(const struct snapshot *snap, const struct path *path,
			       const struct path_survey *survey, struct findings *findings)
{
	enum effect effect = EFFECT_WARNS, filters = EFFECT_FINE;

	for (int side = 0; side < 2; side++)
		if (100 * survey->lost[side] >= LEAST_FAILING_PERCENT * survey->sent[side])
			effect = EFFECT_FAILS;
	for (int side = 0; side < 2 && path->addr[side]; side++)
		if (!driver_of(path->port[side])->offloaded)
			filters = effect_worse(filters,
					       check_traffic_filters(snap, path->addr[side]->link,
								     effect, findings));
	return add_finding_as(
		findings, effect, FINDING_PACKET_LOSS, NULL,
		"Packets of %d bytes were lost: %s. %s", survey->largest,
		counts_text(path, survey, survey->lost).text,
		filters ? "A filter on this host may have dropped them."
			: "Reseat or replace the cable and its modules, and look at the "
			  "error counters of any switch on the way.");
}

enum effect check_survey(const struct snapshot *snap, const struct path *path,
			 const struct path_survey *survey, struct findings *findings)
{
	enum effect effect = EFFECT_FINE;
	int lost = survey->lost[0] + survey->lost[1];

	if (!survey->largest || !survey->sent[0] || !survey->sent[1])
		return EFFECT_FINE;
	/* Where most packets are lost, the large ones may all have been lost by chance. */
	if (survey->largest < survey->size_in_use && 2 * lost < survey->sent[0] + survey->sent[1])
		effect = report_path_mtu(snap, path, survey, findings);
	if (lost)
		effect = effect_worse(effect, report_loss(snap, path, survey, findings));
	if (survey->damaged[0] || survey->damaged[1])
		effect = report_damage(path, counts_text(path, survey, survey->damaged).text,
				       findings);
	return effect;
}

enum effect report_damage(const struct path *path, const char *extent, struct findings *findings)
{
	return add_finding(findings, FINDING_DAMAGED_DATA, NULL,
			   "Data between %s and %s arrived damaged, and no checksum caught it: %s. "
			   "Suspect the cards, or a switch on the way.",
			   path->port[0]->name, path->port[1]->name, extent);
}
