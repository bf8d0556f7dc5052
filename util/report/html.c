/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One page that needs nothing else: no script, font or image. */
#include "config.h"

#include <inttypes.h>

#include "base/origin.h"
#include "report/suite.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<style>\n"
	":root{color-scheme:light dark}\n"
	"body{font:15px/1.45 system-ui,sans-serif;max-width:1060px;margin:2em auto;padding:0 1em}\n"
	"h1 span{color:#fff;padding:.1em .5em;border-radius:.2em;margin-right:.4em}\n"
	".PASS{background:#1a7f37}.FAIL{background:#c62828}\n"
	"table{border-collapse:collapse;display:block;overflow-x:auto;font-variant-numeric:tabular-"
	"nums}\n"
	"th,td{padding:.2em .8em;border-bottom:1px solid "
	"#8884;text-align:left;white-space:nowrap}\n"
	".number{text-align:right}.failed{background:#c6282830}\n"
	"svg{width:340px;max-width:100%}svg text{font-size:11px;fill:currentColor}\n"
	"svg .title{font-size:14px;font-weight:600}.grid{stroke:#8884}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:2}circle{fill:currentColor}\n"
	".a_to_b{color:#0072b2}.b_to_a{color:#d55e00;stroke-dasharray:5 3}.both{color:#009e73}\n"
	"</style>\n";

static const char legend[] = "<p><b class=\"a_to_b\">&#9679; a to b</b> &ensp;"
			     "<b class=\"b_to_a\">&#9679; b to a</b> &ensp;"
			     "<b class=\"both\">&#9679; both at once</b></p>\n";

static void write_reason(const char *reason, void *out)
{
	markup_wrap(out, "<li>", reason, "</li>\n");
}

static void write_summary(FILE *out, const struct suite *suite)
{
	const struct rig_verdict *verdict = &suite->proof.verdict;

	fprintf(out, "<h1><span class=\"%s\">%s</span>RDMA loop test</h1>\n<ul>\n",
		suite_outcome_word(suite), suite_outcome_word(suite));
	suite_each_reason(suite, write_reason, out);
	fprintf(out, "<li>Verdict: <b>%s</b>, on %s evidence. ", rig_verdict_name(verdict->kind),
		verdict->physical ? "physical" : "indirect");
	markup_wrap(out, "", verdict->reason.text, " ");
	markup_wrap(out, "", proof_basis(&suite->proof).text, "</li>\n");
	if (suite->error_rate_bound > 0)
		markup_wrap(out, "<li>Bit error rate: ", suite_error_rate_text(suite).text,
			    ".</li>\n");
	if (suite->proof.ledger && !suite->proof.errors.count)
		fputs("<li>No error counter rose.</li>\n", out);
	rig_foreach(error, suite->proof.errors) {
		markup_wrap(out, "<li>", error->port->name, ": ");
		markup_text(out, error->counter->name);
		fprintf(out, " rose by %" PRIu64 "%s.</li>\n", error->count,
			error->counter->role == RIG_BENIGN ? ", as it may on a healthy link" : "");
	}
	rig_foreach(finding, suite->findings.list) {
		fprintf(out, "<li><b>%s</b>: ", rig_finding_name(finding->id));
		markup_text(out, finding->message);
		markup_wrap(out, " Fix: <code>", finding->fix, "</code></li>\n");
	}
	fputs("</ul>\n", out);
}

static void write_port(FILE *out, const struct suite_loop *loop, int side)
{
	const struct rig *rig = loop->suite->rig;
	const struct rig_port *port = loop->path.port[side];
	struct rig_count sent = rig_ledger_rise(loop->suite->proof.ledger, port, RIG_WIRE_SENT,
						loop->suite->proof.question.interval);
	struct rig_text none = { "" };
	struct rig_text cells[] = {
		rig_format("%c", 'a' + side),
		rig_port_text(rig, port),
		rig_format("%s, %s", rig_transport_name(port->transport), port->driver),
		rig_ip_text(&loop->path.addr[side]->ip),
		port->speed_mbps ? units_rate_text(1e6 * port->speed_mbps) : none,
		rig_format("%d", rig_link(rig, port->link)->mtu),
		port->numa_node >= 0 ? rig_format("%d", port->numa_node) : none,
		rig_format("%s", port->pcie_link),
		rig_format("%s", port->firmware),
		sent.known ? rig_format("%" PRIu64, sent.value) : none,
	};

	fputs("<tr>", out);
	for (size_t i = 0; i < ARRAY_SIZE(cells); i++)
		markup_wrap(out, "<td>", *cells[i].text ? cells[i].text : "-", "</td>");
	fputs("</tr>\n", out);
}

static void write_results(FILE *out, const struct suite_loop *loop)
{
	fputs("<h3>Results</h3>\n<table><tr>", out);
	for (const char *const *heading = result_headings; *heading; heading++)
		markup_wrap(out, **heading == '>' ? "<th class=\"number\">" : "<th>",
			    *heading + (**heading == '>'), "</th>");
	fputs("</tr>\n", out);
	rig_foreach(test, loop->cases) {
		struct rig_text cells[RESULT_COLUMNS];

		if (!test->operations)
			continue;
		result_cells(test, cells);
		fputs(*test->failure.text ? "<tr class=\"failed\">" : "<tr>", out);
		for (size_t i = 0; i < RESULT_COLUMNS; i++)
			markup_wrap(out,
				    *result_headings[i] == '>' ? "<td class=\"number\">" : "<td>",
				    cells[i].text, "</td>");
		fputs("</tr>\n", out);
	}
	fputs("</table>\n", out);
}

static void write_loop(FILE *out, const struct suite_loop *loop)
{
	static const char *const titles[] = {
		[CHART_BANDWIDTH] = "Payload bandwidth",
		[CHART_LATENCY] = "Median latency, from posting to completion",
	};

	markup_wrap(out, "<h2>Loop ", loop_name(loop).text, "</h2>\n");
	fputs("<table><tr><th>Side</th><th>Port</th><th>Driver</th><th>Address</th><th>Speed</th>"
	      "<th>MTU</th><th>NUMA</th><th>PCIe</th><th>Firmware</th><th>Bytes sent</th></tr>\n",
	      out);
	write_port(out, loop, RIG_SIDE_A);
	write_port(out, loop, RIG_SIDE_B);
	fputs("</table>\n", out);

	for (int kind = CHART_BANDWIDTH; kind <= CHART_LATENCY; kind++) {
		fprintf(out, "<h3>%s</h3>\n%s", titles[kind], legend);
		for (int operation = 0; operation < OPERATIONS; operation++)
			if (loop->suite->options.operation[operation])
				chart_write(out, loop, operation, kind);
	}
	write_results(out, loop);
}

void suite_write_html(const struct suite *suite, FILE *out)
{
	json_t *origin = origin_json();

	fprintf(out, "%s<title>%s: RDMA loop test</title></head><body>\n", head,
		suite_outcome_word(suite));
	write_summary(out, suite);
	if (suite->proof.ledger)
		rig_foreach(loop, suite->loops)
			write_loop(out, loop);

	markup_wrap(out, "<p><code>", json_string_value(json_object_get(origin, "command")),
		    "</code><br>");
	markup_wrap(out, "fi_loopnic " PACKAGE_VERSION " on ",
		    json_string_value(json_object_get(origin, "host")), ", Linux ");
	markup_text(out, suite->rig->host.kernel);
	fprintf(out, ", libfabric %u.%u, %s</p>\n</body></html>\n", FI_MAJOR(fi_version()),
		FI_MINOR(fi_version()), json_string_value(json_object_get(origin, "started")));
	json_decref(origin);
}
