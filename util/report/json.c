/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "report/report.h"

#include "base/cli.h"
#include "store/fields.h"

json_t *report_count(struct count count)
{
	return count.known ? json_integer((json_int_t)count.value) : json_null();
}

static json_t *positive_or_null(int value)
{
	return value > 0 ? json_integer(value) : json_null();
}

json_t *report_port(const struct snapshot *snap, const struct port *port)
{
	const struct link *link;
	json_t *addresses;

	if (!port)
		return json_null();
	link = link_by_index(snap, port->link);
	addresses = json_array();
	list_foreach(addr, snap->addrs)
		if (port_carries(snap, port, addr->link))
			json_array_append_new(
				addresses,
				json_sprintf("%s/%d", ip_text(&addr->ip).text, addr->prefix));

	/* clang-format off */
	return json_pack("{s:o, s:o, s:i, s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}",
			 "name", text_json(port->name),
			 "device", text_json(port->device),
			 "port", port->number,
			 "netdev", text_json_or_null(link->name),
			 "transport", transport_name(port->transport),
			 "state", port_state_name(port->state),
			 "driver", text_json_or_null(port->driver),
			 "speed_mbps", positive_or_null(port->speed_mbps),
			 "mtu", positive_or_null(link->mtu),
			 "addresses", addresses,
			 "numa_node", port->numa_node >= 0 ? json_integer(port->numa_node) : json_null(),
			 "pcie_link", text_json_or_null(port->pcie_link),
			 "firmware", text_json_or_null(port->firmware),
			 "uplink", port_is_uplink(snap, port));
	/* clang-format on */
}

void report_write(const json_t *document, FILE *out)
{
	json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	fputc('\n', out);
}

int report_emit(json_t *members, int status)
{
	json_t *document = cli_need(json_pack("{s:i}", "format", DOCUMENT_FORMAT));
	bool written = true;

	json_object_update(document, cli_need(members));
	if (cli.json) {
		FILE *out = cli.json_output ? output_begin(cli.json_output) : stdout;

		report_write(document, out);
		written = out == stdout || cli_close(out, "the JSON report");
	}
	json_decref(members);
	json_decref(document);
	return written || status ? status : CLI_CANNOT_TELL;
}
