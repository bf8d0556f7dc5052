/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The FI_OFI_LOOPNIC_* settings, and what a launcher says of this process. */
#include <stdlib.h>
#include <strings.h>

#include "decide/environment.h"
#include "observe/observe.h"
#include "place/place.h"

static const struct provider_setting ports_setting = {
	"ports",
	"FI_OFI_LOOPNIC_PORTS",
	"The loop's two ports as A,B, or more on a switch; each is an RDMA device, a netdev or an "
	"address (default: the loop that fi_loopnic up saved, else the only two active ports)",
	NULL,
};

static const struct provider_setting side_setting = {
	"side",
	"FI_OFI_LOOPNIC_SIDE",
	"The side of the loop for a process that names no address: a or b (default: by the "
	"launcher's local rank, else a)",
	(const struct setting_word[]){ { "a", SIDE_A }, { "b", SIDE_B }, { 0 } },
};

static const struct provider_setting family_setting = {
	"family",
	"FI_OFI_LOOPNIC_FAMILY",
	"The addresses to use where the application names none: auto, ipv4, ipv6 or link-local "
	"(default: auto, which is IPv4 where that would cross, else link-local)",
	family_words,
};

static const struct provider_setting same_port_setting = {
	"same_port",
	"FI_OFI_LOOPNIC_SAME_PORT",
	"What to do about a peer on the endpoint's own port: refuse, warn, allow, or cross, which "
	"has RDM reach it from the other port (default: refuse; cross with more than two "
	"local ranks)",
	(const struct setting_word[]){ { "refuse", SAME_PORT_REFUSE },
				       { "warn", SAME_PORT_WARN },
				       { "allow", SAME_PORT_ALLOW },
				       { "cross", SAME_PORT_CROSS },
				       { 0 } },
};

const struct provider_setting *const provider_settings[] = { &ports_setting, &side_setting,
							     &family_setting, &same_port_setting };

/* In order of trust: mpirun inside a Slurm job inherits Slurm's variables. */
static const struct {
	const char *rank, *count;
} launchers[] = {
	{ "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ "MPI_LOCALRANKID", "MPI_LOCALNRANKS" },
	{ "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE" }, /* such as "2(x4)" */
};

static int read_word(const struct provider_setting *setting, int otherwise,
		     struct findings *findings)
{
	const char *text = get_setting(setting->variable);
	struct environment environment;
	struct text accepted = { "" };

	if (!text || !*text)
		return otherwise;
	for (const struct setting_word *word = setting->words; word->text; word++) {
		if (!strcasecmp(text, word->text))
			return word->value;
		text_join(&accepted, ", ", word->text);
	}
	observe_environment(&environment);
	add_finding(findings, FINDING_BAD_SETTING, fix_variable(&environment, setting->variable),
		    "%s is \"%s\", but takes one of: %s.", setting->variable, text, accepted.text);
	return otherwise;
}

bool is_rank(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++)
		if (getenv(launchers[i].rank))
			return true;
	return false;
}

static void read_launcher(struct path_request *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		int64_t rank = text_to_number(getenv(launchers[i].rank), -1);
		const char *count = getenv(launchers[i].count);

		if (rank < 0)
			continue;
		request->rank_side = rank % 2 ? SIDE_B : SIDE_A;
		/* More than two ranks have to share the two sides. */
		if (rank > 1 || (count && strtol(count, NULL, 10) > 2))
			request->same_port = SAME_PORT_RANKS;
		return;
	}
}

bool read_settings(struct path_request *request)
{
	const char *ports = get_setting(ports_setting.variable);
	struct findings findings = { 0 };
	bool valid;

	*request = (struct path_request){
		.ports = ports && *ports ? ports : NULL,
		.side = read_word(&side_setting, NO_SIDE, &findings),
		.rank_side = NO_SIDE,
		.families = (unsigned int)read_word(&family_setting, FAMILY_ANY, &findings),
		.format_families = FAMILY_ANY,
	};
	read_launcher(request);
	request->same_port = read_word(&same_port_setting, (int)request->same_port, &findings);

	valid = !findings_worst(&findings);
	say_findings(&findings);
	return valid;
}
