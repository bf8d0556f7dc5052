/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the RDMA payload in an Ethernet frame, and changes it so that no checksum shows it. */
#ifndef RELAY_PAYLOAD_H
#define RELAY_PAYLOAD_H

#include "model/base.h"

#define PAYLOAD_STREAMS 1024

/* One direction of a TCP connection, followed from one of iWARP's frames (FPDUs) to the next. */
struct payload_stream {
	uint8_t ends[36];
	uint32_t sequence;  /* of the first byte that has not been seen */
	uint32_t fpdu;	    /* the sequence number at which the current FPDU begins */
	uint8_t header[4];  /* its length and control bytes, which two segments may share */
	unsigned int signs; /* that an FPDU really begins there; 0 if the place is unknown */
};

struct payload_streams {
	struct payload_stream stream[PAYLOAD_STREAMS];
	size_t opened;
};

/* Offsets are from the start of the frame. */
struct payload {
	bool is_chatter; /* ARP, neighbour discovery and the like, which the kernel sends unasked */
	bool may_be_rdma; /* RoCE v2, or any TCP */
	bool is_request;  /* of a reliable connection; on iWARP, any FPDU's bytes that are new */
	size_t start, length;
	size_t transport;      /* the UDP or TCP header */
	size_t checksum, icrc; /* 0 if the frame has none */
};

/* The length of the Ethernet header, with its VLAN tags. */
size_t payload_link_header(const uint8_t *frame, size_t length);
/* Give it a sender's frames in order. Of several FPDUs in a frame, it finds the longest payload. */
struct payload payload_find(struct payload_streams *streams, const uint8_t *frame, size_t length);
/* Inverts the payload's bit number @bit, and mends the checksums. */
void payload_flip(const struct payload *payload, uint8_t *frame, size_t bit);
/* Makes a request one that ends its connection with an error at both ends. */
void payload_break(const struct payload *payload, uint8_t *frame);

#endif
