/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "model/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

struct unit {
	const char *name;
	double factor;
};

/* A plain positive decimal; strtod alone would take signs, hex, exponents and "inf" too. */
static const char *read_number(const char *text, double *number)
{
	size_t length = strspn(text, DIGITS);
	char digits[24];

	if (length && text[length] == '.' && strspn(text + length + 1, DIGITS))
		length += 1 + strspn(text + length + 1, DIGITS);
	if (!length || length >= sizeof(digits))
		return NULL;
	text_copy(digits, length + 1, text);
	*number = strtod(digits, NULL);
	return *number > 0 ? text + length + (text[length] == ' ') : NULL;
}

/* Takes a prefix from k to t off @text, and returns its factor. */
static double read_prefix(const char **text, double step)
{
	static const char prefixes[] = "kKmMgGtT";
	const char *found = **text ? strchr(prefixes, **text) : NULL;
	double factor = 1;

	if (!found)
		return factor;
	for (ptrdiff_t i = 0; i <= (found - prefixes) / 2; i++)
		factor *= step;
	++*text;
	return factor;
}

bool units_parse_amount(const char *text, uint64_t *bytes)
{
	double number, factor;

	text = read_number(text, &number);
	if (!text)
		return false;
	factor = read_prefix(&text, 1024);
	if (*text && strcasecmp(text, "b") != 0 &&
	    (factor == 1 || (strcasecmp(text, "ib") != 0 && strcmp(text, "i") != 0)))
		return false;

	number *= factor;
	if (number > 0x1p50 || number != (double)(uint64_t)number)
		return false;
	*bytes = (uint64_t)number;
	return true;
}

bool units_parse_size(const char *text, size_t *bytes)
{
	uint64_t amount;

	if (!units_parse_amount(text, &amount) || amount > UNITS_MAX_SIZE)
		return false;
	*bytes = (size_t)amount;
	return true;
}

static bool add_size(struct units_sizes *sizes, size_t size)
{
	size_t at = 0;

	while (at < sizes->count && sizes->size[at] < size)
		at++;
	if (at < sizes->count && sizes->size[at] == size)
		return true;
	if (sizes->count == UNITS_MAX_SIZES)
		return false;
	memmove(&sizes->size[at + 1], &sizes->size[at], (sizes->count++ - at) * sizeof(size));
	sizes->size[at] = size;
	return true;
}

static bool add_range(char *range, struct units_sizes *sizes)
{
	char *dots = strstr(range, ".."), *end = dots ? dots : strpbrk(range, "-:");
	size_t first, last;

	if (end) {
		*end = '\0';
		end += dots ? 2 : 1;
	}
	if (!units_parse_size(range, &first) || !units_parse_size(end ? end : range, &last) ||
	    first > last)
		return false;
	for (; first < last; first *= 2)
		if (!add_size(sizes, first))
			return false;
	return add_size(sizes, last);
}

bool units_parse_sizes(const char *text, struct units_sizes *sizes)
{
	struct text copy;
	char *rest = copy.text;

	if (strlen(text) >= sizeof(copy.text))
		return false;
	text_set(copy.text, text);
	while (rest) {
		char *range = strsep(&rest, ",");

		if (!add_range(range + strspn(range, " "), sizes))
			return false;
	}
	return true;
}

static bool apply_unit(const struct unit *units, const char *name, double *value)
{
	for (; units->name; units++) {
		if (!strcmp(units->name, name)) {
			*value *= units->factor;
			return *value > 0;
		}
	}
	return false;
}

bool units_parse_time(const char *text, double unit, double *seconds)
{
	static const double year = 365.0 * 86400;
	const struct unit units[] = {
		{ "", unit },	{ "ns", 1e-9 }, { "us", 1e-6 }, { "\u00b5s", 1e-6 },
		{ "ms", 1e-3 }, { "s", 1 },	{ "m", 60 },	{ "min", 60 },
		{ "h", 3600 },	{ "d", 86400 }, { 0 },
	};

	text = read_number(text, seconds);
	return text && apply_unit(units, text, seconds) && *seconds <= year;
}

bool units_parse_rate(const char *text, double *value, bool *is_percentage)
{
	static const struct unit units[] = {
		{ "", 1 },	{ "b", 1 },   { "b/s", 1 }, { "bps", 1 }, { "bit", 1 },
		{ "bit/s", 1 }, { "B/s", 8 }, { "Bps", 8 }, { 0 },
	};

	text = read_number(text, value);
	/* A number alone could be meant in any unit. */
	if (!text || !*text)
		return false;
	*is_percentage = !strcmp(text, "%");
	if (*is_percentage)
		return *value <= 100;
	*value *= read_prefix(&text, 1000);
	return apply_unit(units, text, value);
}

bool units_parse_percentage(const char *text, double *percent)
{
	text = read_number(text, percent);
	return text && (!*text || !strcmp(text, "%")) && *percent <= 100;
}

struct text units_size_text(uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB" };
	size_t unit = 0;

	for (; bytes && bytes % 1024 == 0 && unit + 1 < ARRAY_SIZE(names); unit++)
		bytes /= 1024;
	return text_format("%" PRIu64 " %s", bytes, names[unit]);
}

/* Three digits, in the largest of four units, each 1000 times the last, that leaves at least 1. */
static struct text scaled(double value, const char *const names[4])
{
	size_t unit = 0;

	for (; value >= 999.5 && unit < 3; unit++)
		value /= 1000;
	return text_format(value < 999.5 ? "%.3g %s" : "%.0f %s", value, names[unit]);
}

struct text units_rate_text(double bits_per_second)
{
	return scaled(bits_per_second, (const char *[]){ "b/s", "kb/s", "Mb/s", "Gb/s" });
}

struct text units_time_text(double seconds)
{
	return scaled(seconds * 1e9, (const char *[]){ "ns", "us", "ms", "s" });
}
