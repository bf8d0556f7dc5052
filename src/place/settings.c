/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The FI_OFI_LOOPNIC_* settings, and what a launcher says of this process. */
#include <stdlib.h>
#include <strings.h>

#include "decide/environment.h"
#include "observe/observe.h"
#include "place/place.h"

static const struct rig_setting ports_setting = {
	"ports",
	"FI_OFI_LOOPNIC_PORTS",
	"The loop's two ports as A,B, or more on a switch; each is an RDMA device, a netdev or an "
	"address (default: the loop that fi_loopnic up recorded, else the only two active ports)",
	NULL,
};

static const struct rig_setting side_setting = {
	"side",
	"FI_OFI_LOOPNIC_SIDE",
	"The side of the loop for a process that names no address: a or b (default: by the "
	"launcher's local rank, else a)",
	(const struct rig_word[]){ { "a", RIG_SIDE_A }, { "b", RIG_SIDE_B }, { 0 } },
};

static const struct rig_setting family_setting = {
	"family",
	"FI_OFI_LOOPNIC_FAMILY",
	"The addresses to use where the application names none: auto, ipv4, ipv6 or link-local "
	"(default: auto, which is IPv4 where that would cross, else link-local)",
	rig_family_words,
};

static const struct rig_setting same_port_setting = {
	"same_port",
	"FI_OFI_LOOPNIC_SAME_PORT",
	"What to do about a peer on the endpoint's own port: refuse, warn, allow, or cross, which "
	"has RDM reach it from the other port (default: refuse; cross with more than two "
	"local ranks)",
	(const struct rig_word[]){ { "refuse", RIG_SAME_PORT_REFUSE },
				   { "warn", RIG_SAME_PORT_WARN },
				   { "allow", RIG_SAME_PORT_ALLOW },
				   { "cross", RIG_SAME_PORT_CROSS },
				   { 0 } },
};

const struct rig_setting *const rig_settings[] = { &ports_setting, &side_setting, &family_setting,
						   &same_port_setting };

/* In order of trust: mpirun inside a Slurm job inherits Slurm's variables. */
static const struct {
	const char *rank, *count;
} launchers[] = {
	{ "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE" },
	{ "MPI_LOCALRANKID", "MPI_LOCALNRANKS" },
	{ "SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE" }, /* such as "2(x4)" */
};

static int read_word(const struct rig_setting *setting, int otherwise,
		     struct rig_findings *findings)
{
	const char *text = rig_get_setting(setting->variable);
	struct rig_environment environment;
	struct rig_text accepted = { "" };

	if (!text || !*text)
		return otherwise;
	for (const struct rig_word *word = setting->words; word->text; word++) {
		if (!strcasecmp(text, word->text))
			return word->value;
		rig_join(&accepted, ", ", word->text);
	}
	rig_observe_environment(&environment);
	rig_report(findings, RIG_BAD_SETTING, rig_fix_variable(&environment, setting->variable),
		   "%s is \"%.100s\", but takes one of: %s.", setting->variable, text,
		   accepted.text);
	return otherwise;
}

bool rig_is_rank(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++)
		if (getenv(launchers[i].rank))
			return true;
	return false;
}

static void read_launcher(struct rig_request *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		int64_t rank = rig_number(getenv(launchers[i].rank), -1);
		const char *count = getenv(launchers[i].count);

		if (rank < 0)
			continue;
		request->rank_side = rank % 2 ? RIG_SIDE_B : RIG_SIDE_A;
		/* More than two ranks have to share the two sides. */
		if (rank > 1 || (count && strtol(count, NULL, 10) > 2))
			request->same_port = RIG_SAME_PORT_RANKS;
		return;
	}
}

bool rig_read_settings(struct rig_request *request)
{
	const char *ports = rig_get_setting(ports_setting.variable);
	struct rig_findings findings = { 0 };
	bool valid;

	*request = (struct rig_request){
		.ports = ports && *ports ? ports : NULL,
		.side = read_word(&side_setting, RIG_NO_SIDE, &findings),
		.rank_side = RIG_NO_SIDE,
		.families = (unsigned int)read_word(&family_setting, RIG_ANY_FAMILY, &findings),
		.format_families = RIG_ANY_FAMILY,
	};
	read_launcher(request);
	request->same_port = read_word(&same_port_setting, (int)request->same_port, &findings);

	valid = !rig_worst(&findings);
	rig_say(&findings);
	return valid;
}
