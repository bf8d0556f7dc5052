/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include <string.h>

#include "base/cli.h"
#include "card/card.h"
#include "model/units.h"

static json_t *link_rise(const struct port_ledger *counts, struct interval interval,
			 const char *name)
{
	list_foreach(series, counts->series)
		if (series->counter.source == SOURCE_LINK && !strcmp(series->counter.name, name))
			return report_count(series_rise(series, interval));
	return json_null();
}

/* A driver's row may have counters of its own for the lanes. */
static struct count lane_rise(const struct port_ledger *counts, struct interval interval, int lane)
{
	list_foreach(series, counts->series)
		if (strstr(series->counter.name, text_format("_lane_%d", lane).text) &&
		    series_rise(series, interval).known)
			return series_rise(series, interval);
	return (struct count){ 0 };
}

static json_t *link_json(const struct card_info *card, const struct port_ledger *counts,
			 struct interval interval)
{
	static const char *const names[] = { COUNTER_FEC_CORRECTED, COUNTER_FEC_CORRECTED_BITS,
					     COUNTER_FEC_UNCORRECTED, COUNTER_FLAPS };
	json_t *link = json_pack("{s:o}", "fec", text_json_or_null(card->fec));
	json_t *lanes = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		json_object_set_new(link, names[i], link_rise(counts, interval, names[i]));
	for (int lane = 0; lane < MAX_LANES && lane_rise(counts, interval, lane).known; lane++)
		json_array_append_new(lanes, report_count(lane_rise(counts, interval, lane)));
	json_object_set(link, "lane_errors", json_array_size(lanes) ? lanes : json_null());
	json_decref(lanes);
	return link;
}

static json_t *pcie_json(const struct card_info *card)
{
	bool has_need = card->link_bps > 0;

	if (pcie_bps(card->pcie) <= 0)
		return json_null();
	/* clang-format off */
	return json_pack("{s:o, s:o, s:f, s:o, s:o}",
			 "link", text_json(pcie_text(card->pcie).text),
			 "capable", text_json_or_null(pcie_text(card->pcie_capable).text),
			 "bps", pcie_bps(card->pcie),
			 "needed_bps", has_need ? json_real(card->link_bps) : json_null(),
			 "sufficient", has_need ? json_boolean(pcie_bps(card->pcie) >= card->link_bps) : json_null());
	/* clang-format on */
}

json_t *module_json(struct module module)
{
	json_t *powers = module.lanes ? json_array() : json_null();

	if (!module.is_known)
		return json_null();
	for (size_t lane = 0; lane < module.lanes; lane++)
		json_array_append_new(powers, json_real(module.received_dbm[lane]));
	/* clang-format off */
	return json_pack("{s:o, s:o, s:o, s:o, s:o}",
			 "vendor", text_json_or_null(module.vendor),
			 "part", text_json_or_null(module.part),
			 "serial", text_json_or_null(module.serial),
			 "temperature_c", module.has_temperature ? json_real(module.celsius) : json_null(),
			 "rx_power_dbm", powers);
	/* clang-format on */
}

json_t *card_json(const struct card_info *card, const struct port_ledger *counts,
		  struct interval interval)
{
	static const struct port_ledger none;

	/* clang-format off */
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
			 "guid", text_json_or_null(card->guid),
			 "serial", text_json_or_null(card->serial),
			 "board", text_json_or_null(card->board),
			 "driver_version", text_json_or_null(card->driver_version),
			 "rdma_mtu", card->rdma_mtu ? json_integer(card->rdma_mtu) : json_null(),
			 "pcie", pcie_json(card),
			 "module", module_json(card->module),
			 "link", link_json(card, counts ? counts : &none, interval));
	/* clang-format on */
}

static void add_count(struct text *line, const json_t *link, const char *key, const char *format)
{
	phrases_add(line, format, member_number_text(link, key, "%.0f").text);
}

struct text card_pcie_text(const json_t *port)
{
	const json_t *pcie = json_object_get(port, "pcie");
	const char *link = member_text(pcie, "link"), *capable = member_text(pcie, "capable");
	struct text text = text_format("%s", link);

	if (*capable && strcmp(capable, link) != 0)
		text_join(&text, " ", text_format("(the card can do %s)", capable).text);
	if (member_is_number(pcie, "needed_bps"))
		text_join(&text, ", ",
			  text_format("%s, %s the port's %s", member_rate_text(pcie, "bps").text,
				      member_is_true(pcie, "sufficient") ? "enough for"
									 : "too little for",
				      member_rate_text(pcie, "needed_bps").text)
				  .text);
	return text;
}

struct text card_link_text(const json_t *port)
{
	const json_t *link = json_object_get(port, "link"), *lane;
	struct text text = { "" }, lanes = { "" };
	size_t index;

	phrases_add(&text, "FEC %s", member_text(link, "fec"));
	add_count(&text, link, COUNTER_FEC_CORRECTED, "blocks corrected %s");
	add_count(&text, link, COUNTER_FEC_CORRECTED_BITS, "bits corrected %s");
	add_count(&text, link, COUNTER_FEC_UNCORRECTED, "blocks uncorrected %s");
	json_array_foreach(json_object_get(link, "lane_errors"), index, lane)
		text_join(&lanes, "/", text_format("%.0f", json_number_value(lane)).text);
	phrases_add(&text, "lane errors %s", lanes.text);
	add_count(&text, link, COUNTER_FLAPS, "flaps %s");
	return text;
}

struct text card_module_text(const json_t *port)
{
	const json_t *module = json_object_get(port, "module");
	struct text text = { "" }, powers = { "" };

	phrases_add(&text, "%s", member_text(module, "vendor"));
	phrases_add(&text, "part %s", member_text(module, "part"));
	phrases_add(&text, "serial %s", member_text(module, "serial"));
	phrases_add(&text, "%s C", member_number_text(module, "temperature_c", "%.1f").text);
	member_foreach(power, module, "rx_power_dbm")
		text_join(&powers, "/", text_format("%.1f", json_number_value(power)).text);
	phrases_add(&text, "receives %s dBm", powers.text);
	return text;
}

static void print_line(FILE *out, const char *label, struct text text)
{
	if (*text.text)
		fprintf(out, "  %s%s\n", label, text.text);
}

void card_print(const json_t *port, FILE *out)
{
	struct text identity = { "" };

	phrases_add(&identity, "GUID %s", member_text(port, "guid"));
	phrases_add(&identity, "serial %s", member_text(port, "serial"));
	phrases_add(&identity, "board %s", member_text(port, "board"));
	phrases_add(&identity, "firmware %s", member_text(port, "firmware"));
	phrases_add(&identity, "driver %s", member_text(port, "driver"));
	phrases_add(&identity, "version %s", member_text(port, "driver_version"));
	if (*identity.text)
		print_line(out, "",
			   text_format("%s: %s", member_text(port, "device"), identity.text));
	print_line(out, "  PCIe: ", card_pcie_text(port));
	print_line(out, "  module: ", card_module_text(port));
	print_line(out, "  link: ", card_link_text(port));
}
