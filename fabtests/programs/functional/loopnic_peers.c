/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Steps with endpoints and address vectors that are the same for each type. It sends nothing. */
#include <time.h>

#include "shared.h"

#define USAGE                                                                               \
	"Usage: loopnic_peers msg|rdm|dgram STEP\n"                                         \
	"  join          an endpoint joins a vector that holds the first endpoint's name\n" \
	"  remove        the same, but that name has been removed\n"                        \
	"  stranger      inserts the name of an endpoint of another vector on this port\n"  \
	"  late COMMAND  asks for side b before the command and after it\n"                 \
	"  time COUNT    prints the microseconds for each insertion of a peer on side b\n"

struct name {
	char bytes[64];
};

struct side {
	struct fi_info *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_cq *cq;
	struct fid_av *av;
};

static enum fi_ep_type type;

static int ask(const char *domain, struct fi_info **info)
{
	struct fi_info *hints = fi_allocinfo();
	int ret;

	hints->ep_attr->type = type;
	hints->caps = FI_MSG;
	hints->mode = FI_MSG_PREFIX | FI_CONTEXT;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	hints->domain_attr->name = domain ? strdup(domain) : NULL;
	ret = fi_getinfo(FT_API, NULL, NULL, 0, hints, info);
	fi_freeinfo(hints);
	return ret;
}

static int open_side(const char *domain, struct side *side)
{
	FT_TRY(ask(domain, &side->info));
	FT_TRY(fi_fabric(side->info->fabric_attr, &side->fabric, NULL));
	FT_TRY(fi_domain(side->fabric, side->info, &side->domain, NULL));
	FT_TRY(fi_cq_open(side->domain, &(struct fi_cq_attr){ .format = FI_CQ_FORMAT_MSG },
			  &side->cq, NULL));
	return fi_av_open(side->domain, &(struct fi_av_attr){ 0 }, &side->av, NULL);
}

static int add_endpoint(const struct side *side, struct name *name)
{
	size_t length = sizeof(*name);
	struct fid_ep *ep;

	FT_TRY(fi_endpoint(side->domain, side->info, &ep, NULL));
	FT_TRY(fi_ep_bind(ep, &side->av->fid, 0));
	FT_TRY(fi_ep_bind(ep, &side->cq->fid, FI_TRANSMIT | FI_RECV));
	FT_TRY(fi_enable(ep));
	return fi_getname(&ep->fid, name, &length);
}

static int join(bool removes)
{
	static struct side side;
	struct name name;
	fi_addr_t first;

	FT_TRY(open_side(NULL, &side));
	FT_TRY(add_endpoint(&side, &name));
	FT_EXPECT(fi_av_insert(side.av, &name, 1, &first, 0, NULL) == 1);
	if (removes)
		FT_TRY(fi_av_remove(side.av, &first, 1, 0));
	return add_endpoint(&side, &name);
}

static int insert_stranger(void)
{
	static struct side own, other;
	struct name name;

	FT_TRY(open_side(NULL, &own));
	FT_TRY(add_endpoint(&own, &name));
	FT_TRY(open_side(NULL, &other));
	FT_TRY(add_endpoint(&other, &name));
	FT_EXPECT(fi_av_insert(own.av, &name, 1, NULL, 0, NULL) == 1);
	return 0;
}

static int ask_twice(const char *command)
{
	struct fi_info *info;

	setenv("FI_OFI_LOOPNIC_SIDE", "b", 1);
	FT_EXPECT(ask(NULL, &info) == -FI_ENODATA);
	FT_EXPECT(!system(command)); /* NOLINT(cert-env33-c): running it is the step */
	FT_TRY(ask(NULL, &info));
	fi_freeinfo(info);
	return 0;
}

static int time_insertions(int count)
{
	static struct side own, far;
	static struct name names[1000], name;
	struct timespec start, end;
	fi_addr_t peer;

	FT_EXPECT(count > 0 && (size_t)count <= sizeof(names) / sizeof(*names));
	FT_TRY(open_side("rxe1-dgram", &far));
	for (int i = 0; i < count; i++)
		FT_TRY(add_endpoint(&far, &names[i]));
	FT_TRY(open_side("rxe0-dgram", &own));
	FT_TRY(add_endpoint(&own, &name));

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int i = 0; i < count; i++)
		FT_EXPECT(fi_av_insert(own.av, &names[i], 1, &peer, 0, NULL) == 1);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.1f\n", ((double)(end.tv_sec - start.tv_sec) * 1e6 +
			  (double)(end.tv_nsec - start.tv_nsec) / 1e3) /
				 count);
	return 0;
}

int main(int argc, char **argv)
{
	const char *step = argc > 2 ? argv[2] : "";

	if (*step && !strcmp(argv[1], "dgram"))
		type = FI_EP_DGRAM;
	else if (*step)
		type = strcmp(argv[1], "rdm") ? FI_EP_MSG : FI_EP_RDM;

	if (argc == 3 && (!strcmp(step, "join") || !strcmp(step, "remove")))
		return join(!strcmp(step, "remove")) != 0;
	if (argc == 3 && !strcmp(step, "stranger"))
		return insert_stranger() != 0;
	if (argc == 4 && !strcmp(step, "late"))
		return ask_twice(argv[3]) != 0;
	if (argc == 4 && !strcmp(step, "time"))
		return time_insertions((int)strtol(argv[3], NULL, 10)) != 0;
	fputs(USAGE, stderr);
	return 2;
}
