/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "request.h"

#include <string.h>

#include "model/units.h"

#define LONGEST_DELAY 60
#define PERCENTAGE "a percentage, such as 1% or 0.01%"

/* The chances come first, in the order of enum line_fault. */
enum { DELAY = LINE_FAULTS, RATE, MTU, DIRECTION, SEED, ONLY, AFTER, COUNT, OPTIONS };

static const struct {
	const char *name, *takes;
} options[OPTIONS] = {
	[LINE_LOSS] = { "--loss", PERCENTAGE },
	[LINE_DUPLICATE] = { "--duplicate", PERCENTAGE },
	[LINE_REORDER] = { "--reorder", PERCENTAGE },
	[LINE_CORRUPT] = { "--corrupt", PERCENTAGE },
	[LINE_CORRUPT_PAYLOAD] = { "--corrupt-payload", PERCENTAGE },
	[DELAY] = { "--delay", "a time of up to 60s, such as 20ms" },
	[RATE] = { "--rate", "a rate from 1kbit, such as 10Mbit" },
	[MTU] = { "--mtu", "a number of bytes from 68 to 65535" },
	[DIRECTION] = { "--direction",
			"a_to_b, b_to_a, both, or a sender on this cable, such as eth0" },
	[SEED] = { "--seed", "a whole number" },
	[ONLY] = { "--only", "rdma or payload" },
	[AFTER] = { "--after", "a number of frames" },
	[COUNT] = { "--count", "a number of faults, from 1" },
};

/* The shared parsers take only positive values, and a sweep of loss or delay begins at none. */
static bool is_zero(const char *text, const char *unit)
{
	const char *rest = text + strspn(text, "0.");

	return *text == '0' && (!*rest || !strcmp(rest + (*rest == ' '), unit));
}

static bool parse_chance(const char *text, double *chance)
{
	bool is_percentage;

	*chance = 0;
	if (is_zero(text, "%"))
		return true;
	if (!units_parse_rate(text, chance, &is_percentage))
		return false;
	*chance /= 100;
	return is_percentage;
}

static bool parse_number(const char *text, int64_t least, int64_t most, uint64_t *number)
{
	int64_t value = rig_number(text, -1);

	*number = value;
	return value >= least && value <= most;
}

static unsigned int senders(const char *direction, const struct request_cable *cable)
{
	uint64_t nic;

	if (!strcmp(direction, "both"))
		return cable->nics;
	if (!strcmp(direction, "a_to_b"))
		return cable->first_nic;
	if (!strcmp(direction, "b_to_a"))
		return cable->nics & ~cable->first_nic;
	if (!strncmp(direction, "eth", 3) &&
	    parse_number(direction + 3, 0, REQUEST_MOST_NICS, &nic))
		return cable->nics & 1U << nic;
	return 0;
}

static bool set_option(struct request *request, const struct request_cable *cable, int option,
		       const char *value)
{
	struct line_faults *faults = &request->faults;
	bool is_percentage;

	switch (option) {
	case DELAY:
		faults->delay = 0;
		return is_zero(value, "ms") || is_zero(value, "s") || is_zero(value, "us") ||
		       (units_parse_time(value, 0, &faults->delay) &&
			faults->delay <= LONGEST_DELAY);
	case RATE:
		return units_parse_rate(value, &faults->bits_per_second, &is_percentage) &&
		       !is_percentage && faults->bits_per_second >= 1000;
	case MTU:
		return parse_number(value, 68, UINT16_MAX, &faults->mtu);
	case DIRECTION:
		request->nics = senders(value, cable);
		return request->nics;
	case SEED:
		return parse_number(value, 0, INT64_MAX, &faults->seed);
	case ONLY:
		faults->only = strcmp(value, "rdma") ? LINE_PAYLOAD : LINE_RDMA;
		return faults->only == LINE_RDMA || !strcmp(value, "payload");
	case AFTER:
		return parse_number(value, 0, INT64_MAX, &faults->after);
	case COUNT:
		return parse_number(value, 1, INT64_MAX, &faults->count);
	default:
		return parse_chance(value, &faults->chance[option]);
	}
}

#define refuse(...) ((struct request){ .refusal = rig_format(__VA_ARGS__) })

static struct request parse_faults(char *words, const struct request_cable *cable, uint64_t seed)
{
	struct request request = { REQUEST_IMPAIR, .nics = cable->nics, .faults.seed = seed };
	const unsigned int chances = (1U << LINE_FAULTS) - 1, faults = (1U << DIRECTION) - 1;
	unsigned int given = 0;

	while (words) {
		char *value = strsep(&words, "\t");
		const char *name = strsep(&value, "=");
		int option = 0;

		while (option < OPTIONS && strcmp(options[option].name, name) != 0)
			option++;
		if (option == OPTIONS)
			return refuse("impair has no option \"%.40s\"", name);
		if (!value && !words)
			return refuse("%s takes %s", name, options[option].takes);
		if (!value)
			value = strsep(&words, "\t");
		if (!set_option(&request, cable, option, value))
			return refuse("%s takes %s, not \"%.40s\"", name, options[option].takes,
				      value);
		given |= 1U << option;
	}
	if (!(given & faults))
		return refuse("impair needs a fault, such as --loss 1%%");
	if (given >> ONLY && !(given & chances))
		return refuse("--only, --after and --count apply to faults with a percentage");
	return request;
}

struct request request_parse(char *words, const struct request_wiring *wiring, uint64_t seed)
{
	static const struct rig_word verbs[] = {
		{ "plug", REQUEST_PLUG },     { "unplug", REQUEST_UNPLUG },
		{ "impair", REQUEST_IMPAIR }, { "repair", REQUEST_REPAIR },
		{ "status", REQUEST_STATUS }, { 0 },
	};
	const struct rig_word *verb = verbs;
	const char *word = strsep(&words, "\t");
	uint64_t number;

	while (verb->text && strcmp(verb->text, word) != 0)
		verb++;
	if (!verb->text)
		return refuse("no command \"%.40s\"", word);

	word = words && strncmp(words, "--", 2) != 0 ? strsep(&words, "\t") : "0";
	if (!parse_number(word, 0, (int64_t)wiring->count - 1, &number))
		return refuse("no cable \"%.40s\": the last is number %zu", word,
			      wiring->count - 1);
	if (verb->value == REQUEST_IMPAIR)
		return parse_faults(words, &wiring->cable[number], seed);
	if (words)
		return refuse("%s takes only a cable's number", verb->text);
	return (struct request){ verb->value, .nics = wiring->cable[number].nics };
}
