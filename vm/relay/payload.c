/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
#include "payload.h"

#include <linux/if_ether.h>
#include <netinet/icmp6.h>
#include <netinet/in.h>
#include <string.h>

#define ROCE_PORT 4791
#define UDP_HEADER 8
#define BTH 12
#define CRC 4
#define CRC32_POLYNOMIAL 0xedb88320
#define TCP_SYN 2
#define TCP_RST 4
#define TCP_FLAGS 13
/* Four random bytes pass for an FPDU's header once in 6,000 times, so one sign is too few. */
#define ENOUGH_SIGNS 3

/* The opcodes of RC. */
enum { SEND_FIRST, SEND_MIDDLE, FIRST_RESPONSE = 13, LAST_RESPONSE = 18, LAST_OF_RC = 31 };

static uint32_t big_endian(const uint8_t *bytes, size_t count)
{
	uint32_t value = 0;

	while (count--)
		value = value << 8 | *bytes++;
	return value;
}

size_t payload_link_header(const uint8_t *frame, size_t length)
{
	size_t header = ETH_HLEN;

	while (header <= length && (big_endian(frame + header - 2, 2) == ETH_P_8021Q ||
				    big_endian(frame + header - 2, 2) == ETH_P_8021AD))
		header += 4;
	return header;
}

/* What stands between the base header and the payload, or -1 if this opcode has no payload. */
static int roce_extension(uint8_t opcode)
{
	enum { RC, UC, UD = 3, IMMEDIATE = 4, RETH = 16, AETH = 4, DETH = 8, IETH = 4 };
	/* clang-format off */
	static const int connected[] = {
		0, 0, 0, IMMEDIATE, 0, IMMEDIATE,		/* send */
		RETH, 0, 0, IMMEDIATE, RETH, RETH + IMMEDIATE,	/* write */
		-1, AETH, 0, AETH, AETH,			/* read request and responses */
		-1, AETH, -1, -1,				/* acknowledgements and atomics */
		-1, IETH, IETH,					/* send with invalidate */
	};
	/* clang-format on */
	size_t transport = opcode >> 5, operation = opcode & 0x1f;

	if (transport == UD && (operation == 4 || operation == 5))
		return DETH + connected[operation];
	return transport <= UC && operation < ARRAY_SIZE(connected) ? connected[operation] : -1;
}

static void find_in_roce(struct payload *found, const uint8_t *frame, size_t end)
{
	const uint8_t *udp = frame + found->transport, *bth = udp + UDP_HEADER;
	size_t start = found->transport + UDP_HEADER + BTH, padding;
	int extension;

	if (start + CRC > end || big_endian(udp + 2, 2) != ROCE_PORT)
		return;
	found->may_be_rdma = true;
	found->is_request =
		bth[0] < FIRST_RESPONSE || (bth[0] > LAST_RESPONSE && bth[0] <= LAST_OF_RC);
	found->icrc = end - CRC;
	found->checksum = big_endian(udp + 6, 2) ? found->transport + 6 : 0;
	extension = roce_extension(bth[0]);
	padding = bth[1] >> 4 & 3;
	/* QP 1 carries the connection manager's messages, which are no user's data. */
	if (extension < 0 || big_endian(bth + 5, 3) == 1 || start + extension + padding + CRC > end)
		return;
	found->start = start + extension;
	found->length = found->icrc - padding - found->start;
}

/* From RFC 5044, 5041 and 5040: the length of the three headers, or 0 if these begin no FPDU. */
static size_t fpdu_headers(const uint8_t header[4], bool *has_payload)
{
	enum { WRITE, READ_REQUEST, READ_RESPONSE, TERMINATE = 7 };
	bool tagged = header[2] & 0x80;
	size_t opcode = header[3] & 0x0f, length = tagged ? 16 : 20;

	if ((header[2] & 0x3f) != 1 || (header[3] & 0xf0) != 0x40 || opcode > TERMINATE ||
	    tagged != (opcode == WRITE || opcode == READ_RESPONSE) ||
	    big_endian(header, 2) + 2 < length)
		return 0;
	*has_payload = opcode != READ_REQUEST && opcode != TERMINATE;
	return length;
}

static struct payload_stream *stream_of(struct payload_streams *streams, const uint8_t *addresses,
					size_t address_length, const uint8_t *tcp)
{
	struct payload_stream fresh = { .sequence = big_endian(tcp + 4, 4) }, *stream;

	memcpy(fresh.ends, tcp, 4);
	memcpy(fresh.ends + 4, addresses, 2 * address_length);
	for (size_t i = 0; i < streams->opened && i < PAYLOAD_STREAMS; i++) {
		stream = &streams->stream[i];
		if (memcmp(stream->ends, fresh.ends, sizeof(fresh.ends)) != 0)
			continue;
		if (tcp[TCP_FLAGS] & TCP_SYN)
			*stream = fresh;
		return stream;
	}
	stream = &streams->stream[streams->opened++ % PAYLOAD_STREAMS];
	*stream = fresh;
	return stream;
}

/* siw sends no markers, so a stream that is joined midway must be searched for a header. */
static void guess_fpdu(struct payload_stream *stream, const uint8_t *data, size_t length,
		       uint32_t sequence)
{
	bool has_payload;

	for (size_t at = 0; at + sizeof(stream->header) <= length; at++) {
		/* A wrong guess may claim 64 KiB. The start of a segment is a better one. */
		if (stream->signs > (at ? 0 : 1))
			return;
		if (fpdu_headers(data + at, &has_payload)) {
			stream->fpdu = sequence + at;
			stream->signs = at ? 1 : 2;
			return;
		}
	}
}

/* Walks the FPDUs in the frame's bytes from @first to @end. */
static void follow_fpdus(struct payload *found, struct payload_stream *stream, const uint8_t *frame,
			 int64_t first, int64_t end)
{
	int64_t fpdu = end + (int32_t)(stream->fpdu - stream->sequence);
	const int64_t header_size = sizeof(stream->header);
	bool is_next = false, has_payload;

	for (; stream->signs && fpdu < end; is_next = true) {
		int64_t headers, from, to, size;

		for (int64_t at = fpdu; at < fpdu + header_size && at < end; at++)
			if (at >= first)
				stream->header[at - fpdu] = frame[at];
		if (fpdu + header_size > end)
			return;
		headers = (int64_t)fpdu_headers(stream->header, &has_payload);
		if (!headers) {
			stream->signs = 0;
			return;
		}
		to = fpdu + 2 + big_endian(stream->header, 2);
		size = (to - fpdu + 3) / 4 * 4 + CRC;
		if (stream->signs < ENOUGH_SIGNS)
			stream->signs += is_next + (fpdu + size == end);

		from = fpdu + headers > first ? fpdu + headers : first;
		to = to < end ? to : end;
		if (stream->signs >= ENOUGH_SIGNS && has_payload &&
		    to - from > (int64_t)found->length) {
			found->start = from;
			found->length = to - from;
		}
		if (fpdu + size > end)
			return;
		fpdu += size;
		stream->fpdu += size;
	}
}

static void find_in_iwarp(struct payload *found, struct payload_stream *stream,
			  const uint8_t *frame, size_t end)
{
	const uint8_t *tcp = frame + found->transport;
	size_t first = found->transport + (size_t)(tcp[12] >> 4) * 4;
	uint32_t sequence = big_endian(tcp + 4, 4);
	int32_t skipped = (int32_t)(sequence - stream->sequence);

	found->may_be_rdma = true;
	/* What is sent again has had its turn. */
	if (first < found->transport + 20 || first >= end ||
	    -(int64_t)skipped >= (int64_t)(end - first))
		return;
	if (skipped > 0)
		stream->signs = 0;
	stream->sequence = sequence + (end - first);
	if (skipped < 0) {
		first += -(int64_t)skipped;
		sequence -= skipped;
	}
	guess_fpdu(stream, frame + first, end - first, sequence);
	follow_fpdus(found, stream, frame, (int64_t)first, (int64_t)end);
	found->is_request = stream->signs >= ENOUGH_SIGNS;
	/* siw never asks for MPA's own CRC, so TCP's checksum is the only one. */
	found->checksum = found->transport + 16;
}

struct payload payload_find(struct payload_streams *streams, const uint8_t *frame, size_t length)
{
	size_t network = payload_link_header(frame, length), end, address_length;
	struct payload found = { 0 };
	const uint8_t *ip, *addresses;
	uint8_t protocol;

	found.is_chatter = network <= length && big_endian(frame + network - 2, 2) == ETH_P_ARP;
	if (network + 40 > length)
		return found;
	ip = frame + network;
	if (big_endian(ip - 2, 2) == ETH_P_IPV6) {
		protocol = ip[6];
		/* Multicast listener reports stand behind hop-by-hop options. */
		found.is_chatter = protocol == IPPROTO_HOPOPTS ||
				   (protocol == IPPROTO_ICMPV6 && network + 40 < length &&
				    ip[40] > ICMP6_ECHO_REPLY);
		addresses = ip + 8;
		address_length = 16;
		found.transport = network + 40;
		end = found.transport + big_endian(ip + 4, 2);
	} else if (big_endian(ip - 2, 2) == ETH_P_IP && !(big_endian(ip + 6, 2) & 0x3fff)) {
		protocol = ip[9];
		addresses = ip + 12;
		address_length = 4;
		found.transport = network + (size_t)(ip[0] & 0x0f) * 4;
		end = network + big_endian(ip + 2, 2);
	} else {
		return found;
	}
	if (end > length || found.transport < network + 20 || found.transport + 20 > end)
		return found;

	if (protocol == IPPROTO_UDP)
		find_in_roce(&found, frame, end);
	else if (protocol == IPPROTO_TCP)
		find_in_iwarp(
			&found,
			stream_of(streams, addresses, address_length, frame + found.transport),
			frame, end);
	return found;
}

/* Changes one byte, and the UDP or TCP checksum with it (RFC 1624). */
static void change_byte(const struct payload *payload, uint8_t *frame, size_t at, uint8_t bits)
{
	unsigned int shift = (at - payload->transport) % 2 ? 0 : 8;
	uint32_t before = (uint32_t)frame[at] << shift, sum;

	frame[at] ^= bits;
	if (!payload->checksum)
		return;
	sum = (big_endian(frame + payload->checksum, 2) ^ 0xffff) + (before ^ 0xffff) +
	      ((uint32_t)frame[at] << shift);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	/* To UDP, 0 would mean that there is no checksum. */
	if (sum != 0xffff || !payload->icrc)
		sum ^= 0xffff;
	frame[payload->checksum] = sum >> 8;
	frame[payload->checksum + 1] = sum;
}

static void change_covered_byte(const struct payload *payload, uint8_t *frame, size_t at,
				uint32_t change)
{
	change_byte(payload, frame, at, change);
	if (!payload->icrc)
		return;
	/* A CRC is linear: it changes by the CRC of the change. So RoCE's masked fields play no
	 * part. */
	for (size_t shifts = 8 * (payload->icrc - at); shifts; shifts--)
		change = change >> 1 ^ (change & 1 ? CRC32_POLYNOMIAL : 0);
	for (size_t i = 0; i < CRC; i++)
		change_byte(payload, frame, payload->icrc + i, change >> 8 * i);
}

void payload_flip(const struct payload *payload, uint8_t *frame, size_t bit)
{
	change_covered_byte(payload, frame, payload->start + bit / 8, 1U << bit % 8);
}

/*
 * A RoCE responder answers an opcode that is out of order with a fatal NAK. On iWARP, the segment
 * resets its receiver, whose kernel then resets the sender as that sends it again.
 */
void payload_break(const struct payload *payload, uint8_t *frame)
{
	/* The middle and last packets of sends and writes. */
	static const uint32_t continuing = 7 << 1 | 7 << 7 | 1 << 22;
	size_t opcode = payload->transport + UDP_HEADER, flags = payload->transport + TCP_FLAGS;

	if (payload->icrc)
		change_covered_byte(
			payload, frame, opcode,
			frame[opcode] ^
				(continuing >> frame[opcode] & 1 ? SEND_FIRST : SEND_MIDDLE));
	else
		change_byte(payload, frame, flags, ~frame[flags] & TCP_RST);
}
