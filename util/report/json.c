/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/json.h"

#include <stdlib.h>
#include <string.h>

#include "cli.h"

/* The length of the character at @text, or 0 if it is not UTF-8. jansson is the judge. */
static size_t character_length(const char *text)
{
	for (size_t length = 2; length <= 4 && text[length - 1]; length++) {
		json_t *character = json_stringn(text, length);

		json_decref(character);
		if (character)
			return length;
	}
	return 0;
}

void report_clean(char *text)
{
	while (*text) {
		unsigned char byte = (unsigned char)*text;
		size_t length = byte >= 0x80 ? character_length(text) : byte >= ' ' && byte != 0x7f;

		if (!length)
			*text = '?';
		text += length ? length : 1;
	}
}

json_t *report_text(const char *text)
{
	char *copy = cli_need(strdup(text));
	json_t *value;

	report_clean(copy);
	value = json_string(copy);
	free(copy);
	return value;
}

json_t *report_text_or_null(const char *text)
{
	return *text ? report_text(text) : json_null();
}

json_t *report_count(struct rig_count count)
{
	return count.known ? json_integer((json_int_t)count.value) : json_null();
}

static json_t *positive_or_null(int value)
{
	return value > 0 ? json_integer(value) : json_null();
}

json_t *report_port(const struct rig *rig, const struct rig_port *port)
{
	const struct rig_link *link;
	json_t *addresses;

	if (!port)
		return json_null();
	link = rig_link(rig, port->link);
	addresses = json_array();
	rig_foreach(addr, rig->addrs)
		if (rig_port_carries(rig, port, addr->link))
			json_array_append_new(
				addresses,
				json_sprintf("%s/%d", rig_ip_text(&addr->ip).text, addr->prefix));

	/* clang-format off */
	return json_pack("{s:o, s:i, s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}",
			 "device", report_text(port->device),
			 "port", port->number,
			 "netdev", report_text_or_null(link->name),
			 "transport", rig_transport_name(port->transport),
			 "state", rig_state_name(port->state),
			 "driver", report_text_or_null(port->driver),
			 "speed_mbps", positive_or_null(port->speed_mbps),
			 "mtu", positive_or_null(link->mtu),
			 "addresses", addresses,
			 "numa_node", port->numa_node >= 0 ? json_integer(port->numa_node) : json_null(),
			 "pcie_link", report_text_or_null(port->pcie_link),
			 "firmware", report_text_or_null(port->firmware),
			 "uplink", rig_port_is_uplink(rig, port));
	/* clang-format on */
}

const char *report_severity(const struct rig_finding *finding)
{
	return finding->effect >= RIG_FAILS ? "error" : "warning";
}

json_t *report_findings(const struct rig_findings *findings)
{
	json_t *list = json_array();

	rig_foreach(finding, findings->list)
		json_array_append_new(list, json_pack("{s:s, s:s, s:o, s:o}", "id",
						      rig_finding_name(finding->id), "severity",
						      report_severity(finding), "message",
						      report_text(finding->message), "fix",
						      report_text(finding->fix)));
	return list;
}

int report_emit(json_t *members, int status)
{
	json_t *document = cli_need(json_pack("{s:i}", "format", REPORT_FORMAT));
	bool written = true;

	json_object_update(document, cli_need(members));
	if (cli.json_file) {
		json_dumpf(document, cli.json_file, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
		fputc('\n', cli.json_file);
		written = cli.json_file == stdout || cli_close(cli.json_file, "the JSON report");
	}
	json_decref(members);
	json_decref(document);
	return written || status ? status : CLI_CANNOT_TELL;
}
