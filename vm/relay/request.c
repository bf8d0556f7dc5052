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
	[DIRECTION] = { "--direction", "out, in or both for a NIC; else a_to_b, b_to_a, both, "
				       "or a sender on this cable, such as eth0" },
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
	int64_t value = text_to_number(text, -1);

	*number = value;
	return value >= least && value <= most;
}

/* What a request is about: a whole cable, or the link of one of its NICs. */
struct target {
	const struct request_cable *cable;
	unsigned int nic; /* its bit, or 0 */
};

static unsigned int nic_named(const char *name)
{
	uint64_t n;

	return !strncmp(name, "eth", 3) && parse_number(name + 3, 0, REQUEST_MOST_NICS, &n)
		       ? 1U << n
		       : 0;
}

static struct target target_named(const char *name, const struct request_wiring *wiring)
{
	for (size_t n = 0; n < wiring->count; n++)
		if (wiring->cable[n].nics & nic_named(name) ||
		    text_to_number(name, -1) == (int64_t)n)
			return (struct target){ &wiring->cable[n], nic_named(name) };
	return (struct target){ 0 };
}

static unsigned int senders(const char *direction, const struct request_cable *cable)
{
	if (!strcmp(direction, "both"))
		return cable->nics;
	if (!strcmp(direction, "a_to_b"))
		return cable->first_nic;
	if (!strcmp(direction, "b_to_a"))
		return cable->nics & ~cable->first_nic;
	return cable->nics & nic_named(direction);
}

static bool set_direction(struct request *request, const struct target *target,
			  const char *direction)
{
	const bool both = !strcmp(direction, "both");

	request->receivers = 0;
	if (!target->nic) {
		request->nics = senders(direction, target->cable);
		return request->nics;
	}
	request->nics = both || !strcmp(direction, "out") ? target->nic : 0;
	if (both || !strcmp(direction, "in")) {
		if (target->cable->is_switch)
			request->receivers = target->nic;
		else
			request->nics |= target->cable->nics & ~target->nic;
	}
	return request->nics || request->receivers;
}

static bool set_option(struct request *request, const struct target *target, int option,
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
		return set_direction(request, target, value);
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

#define refuse(...) ((struct request){ .refusal = text_format(__VA_ARGS__) })

static struct request parse_faults(char *words, const struct target *target, uint64_t seed)
{
	struct request request = { REQUEST_IMPAIR, .faults.seed = seed };
	const unsigned int chances = (1U << LINE_FAULTS) - 1, faults = (1U << DIRECTION) - 1;
	unsigned int given = 0;

	set_direction(&request, target, "both");
	while (words) {
		char *value = strsep(&words, "\t");
		const char *name = strsep(&value, "=");
		int option = 0;

		while (option < OPTIONS && strcmp(options[option].name, name) != 0)
			option++;
		if (option == OPTIONS)
			return refuse("impair has no option \"%s\"", name);
		if (!value && !words)
			return refuse("%s takes %s", name, options[option].takes);
		if (!value)
			value = strsep(&words, "\t");
		if (!set_option(&request, target, option, value))
			return refuse("%s takes %s, not \"%s\"", name, options[option].takes,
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
	static const struct setting_word verbs[] = {
		{ "plug", REQUEST_PLUG },
		{ "unplug", REQUEST_UNPLUG },
		{ "impair", REQUEST_IMPAIR },
		{ "repair", REQUEST_REPAIR },
		{ "status", REQUEST_STATUS },
		{ "break", REQUEST_BREAK },
		{ 0 },
	};
	const struct setting_word *verb = verbs;
	const char *word = strsep(&words, "\t");
	struct request request = { 0 };
	struct target target;

	while (verb->text && strcmp(verb->text, word) != 0)
		verb++;
	if (!verb->text)
		return refuse("no command \"%s\"", word);

	word = words && strncmp(words, "--", 2) != 0 ? strsep(&words, "\t") : "0";
	target = target_named(word, wiring);
	if (!target.cable && !strncmp(word, "eth", 3))
		return refuse("no NIC \"%s\"", word);
	if (!target.cable)
		return refuse("no cable \"%s\": the last is number %zu", word, wiring->count - 1);
	if (verb->value == REQUEST_IMPAIR)
		return parse_faults(words, &target, seed);
	if (words)
		return refuse("%s takes only a cable's number or a NIC's name", verb->text);
	request.verb = verb->value;
	request.faults.breaks = request.verb == REQUEST_BREAK;
	set_direction(&request, &target, "both");
	if (request.verb == REQUEST_REPAIR && target.cable->is_switch)
		request.receivers = request.nics;
	return request;
}
