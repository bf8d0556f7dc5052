/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The base chains of nftables that can drop a packet, by their policy or by a rule. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "observe/netlink.h"
#include "observe/observe.h"

/* After the C library's headers, which these would clash with. */
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nf_tables_compat.h>
#include <linux/netfilter/nfnetlink.h>

/* What the rules of one chain can do. */
struct rule_summary {
	struct chain chain;
	bool drops, jumps;
};

struct firewall_dump {
	struct firewall *firewall;
	LIST_OF(struct rule_summary) summaries;
};

static struct nlattr *attribute(struct nlmsghdr *reply, int type)
{
	return nlmsg_find_attr(reply, sizeof(struct nfgenmsg), type);
}

/* False for the families of bridges and ARP. */
static bool identify(struct nlmsghdr *reply, int table, int name, struct chain *chain)
{
	static const int families[] = {
		[CHAIN_INET] = NFPROTO_INET,
		[CHAIN_IP] = NFPROTO_IPV4,
		[CHAIN_IP6] = NFPROTO_IPV6,
		[CHAIN_NETDEV] = NFPROTO_NETDEV,
	};
	const struct nfgenmsg *header = nlmsg_data(reply);

	*chain = (struct chain){ 0 };
	netlink_text(chain->table, attribute(reply, table));
	netlink_text(chain->name, attribute(reply, name));
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		chain->family = i;
		if (families[i] == header->nfgen_family)
			return true;
	}
	return false;
}

static bool share_a_table(const struct chain *a, const struct chain *b)
{
	return a->family == b->family && !strcmp(a->table, b->table);
}

static bool is_same_chain(const struct chain *a, const struct chain *b)
{
	return share_a_table(a, b) && !strcmp(a->name, b->name);
}

static bool is_text(const struct nlattr *value, const char *text)
{
	return value && !nla_strcmp(value, text);
}

static void read_expression(const struct nlattr *expression, struct rule_summary *summary)
{
	struct nlattr *name = netlink_nested(expression, NFTA_EXPR_NAME);
	struct nlattr *data = netlink_nested(expression, NFTA_EXPR_DATA), *verdict;
	int code;

	/* "target" is an extension of iptables. */
	summary->drops |= is_text(name, "reject") ||
			  (is_text(name, "target") &&
			   is_text(netlink_nested(data, NFTA_TARGET_NAME), "REJECT"));
	if (!is_text(name, "immediate"))
		return;
	verdict = netlink_nested(netlink_nested(data, NFTA_IMMEDIATE_DATA), NFTA_DATA_VERDICT);
	code = (int)ntohl(netlink_u32(netlink_nested(verdict, NFTA_VERDICT_CODE)));
	summary->drops |= verdict && code == NF_DROP;
	summary->jumps |= code == NFT_JUMP || code == NFT_GOTO;
}

/* A chain's rules come together. */
static int add_rule(struct nlmsghdr *reply, void *context)
{
	struct nlattr *expressions = attribute(reply, NFTA_RULE_EXPRESSIONS), *expression;
	struct firewall_dump *dump = context;
	size_t count = dump->summaries.count;
	struct rule_summary *summary = count ? &dump->summaries.items[count - 1] : NULL;
	struct chain chain;
	int left;

	if (!expressions || !identify(reply, NFTA_RULE_TABLE, NFTA_RULE_CHAIN, &chain))
		return 0;
	if (!summary || !is_same_chain(&summary->chain, &chain))
		summary = list_append(dump->summaries);
	if (!summary)
		return -ENOMEM;
	summary->chain = chain;
	nla_for_each_nested(expression, expressions, left)
		read_expression(expression, summary);
	return 0;
}

/* Jumps are not followed: one counts if anything in the table drops. */
static bool has_dropping_rule(const struct firewall_dump *dump, const struct chain *chain)
{
	bool table_drops = false, may_get_there = false;

	list_foreach(summary, dump->summaries) {
		table_drops |= summary->drops && share_a_table(&summary->chain, chain);
		may_get_there |=
			(summary->drops || summary->jumps) && is_same_chain(&summary->chain, chain);
	}
	return table_drops && may_get_there;
}

static int add_chain(struct nlmsghdr *reply, void *context)
{
	struct nlattr *hook = attribute(reply, NFTA_CHAIN_HOOK);
	uint32_t place = ntohl(netlink_u32(netlink_nested(hook, NFTA_HOOK_HOOKNUM)));
	struct firewall_dump *dump = context;
	struct chain chain, *slot;

	if (!hook || !identify(reply, NFTA_CHAIN_TABLE, NFTA_CHAIN_NAME, &chain) ||
	    !is_text(attribute(reply, NFTA_CHAIN_TYPE), "filter") || place == NF_INET_FORWARD)
		return 0;
	if (ntohl(netlink_u32(attribute(reply, NFTA_CHAIN_POLICY))) != NF_DROP &&
	    !has_dropping_rule(dump, &chain))
		return 0;
	netlink_text(chain.netdev, netlink_nested(hook, NFTA_HOOK_DEV));
	if (chain.family == CHAIN_NETDEV)
		chain.outgoing = place != NF_NETDEV_INGRESS;
	else
		chain.outgoing = place == NF_INET_LOCAL_OUT || place == NF_INET_POST_ROUTING;

	slot = list_append(dump->firewall->chains);
	if (!slot)
		return -ENOMEM;
	*slot = chain;
	return 0;
}

static struct nl_msg *request(int message, int flags)
{
	static const struct nfgenmsg any_family;

	return netlink_request(NFNL_SUBSYS_NFTABLES << 8 | message, flags, &any_family,
			       sizeof(any_family));
}

/* Asking would load the module. */
static bool can_ask(void)
{
	return is_capable(CAP_NET_ADMIN) && !access("/sys/module/nf_tables", F_OK);
}

void observe_firewall(struct firewall *firewall)
{
	struct firewall_dump dump = { .firewall = firewall };

	*firewall = (struct firewall){ .known = is_capable(CAP_NET_ADMIN) };
	if (!can_ask())
		return;
	if (netlink_ask(NETLINK_NETFILTER, request(NFT_MSG_GETRULE, NLM_F_DUMP), add_rule, &dump) ||
	    netlink_ask(NETLINK_NETFILTER, request(NFT_MSG_GETCHAIN, NLM_F_DUMP), add_chain, &dump))
		firewall->chains.count = 0;
	free(dump.summaries.items);
}

static int read_generation(struct nlmsghdr *reply, void *generation)
{
	*(uint32_t *)generation = ntohl(netlink_u32(attribute(reply, NFTA_GEN_ID)));
	return 0;
}

uint32_t read_firewall_generation(void)
{
	uint32_t generation = 0;

	if (can_ask())
		netlink_ask(NETLINK_NETFILTER, request(NFT_MSG_GETGEN, 0), read_generation,
			    &generation);
	return generation;
}
