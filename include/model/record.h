/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the preloaded recorder tells `run`, and the shared memory that carries it. */
#ifndef MODEL_RECORD_H
#define MODEL_RECORD_H

#include <stdatomic.h>

#include "model/finding.h"
#include "model/resource.h"

/* Names the file that holds the ring. */
#define RECORDS_VARIABLE "LOOPNIC_NOTES"
#define RECORD_SLOTS 4096
#define PSN_MASK 0xffffff

enum record_kind {
	RECORD_PD = 1,	    /* a protection domain was made */
	RECORD_CONNECTED,   /* a QP has a peer; on iWARP, it is about to */
	RECORD_WITHDRAWN,   /* that iWARP connection did not come about */
	RECORD_DATAGRAM_QP, /* a UD QP is ready */
	RECORD_CLOSED,	    /* a QP of either kind has done its work */
	RECORD_ADDRESS_HANDLE,
	RECORD_CALLING,	  /* rdma_cm has asked for a peer */
	RECORD_REFUSED,	  /* and that has said no, or the call has failed */
	RECORD_HIDDEN,	  /* the process has QPs whose peers the recorder cannot see */
	RECORD_ELSEWHERE, /* from the pin library: the peer in .remote is not on this host */
	RECORD_JOINED,	  /* a UD QP has joined a multicast group */
	RECORD_UNUSED_QP, /* a QP ends that was never ready */
	RECORD_OPENED,	  /* a device was opened */
	RECORD_LARGE_MTU, /* a QP is given a path MTU above its port's */
	RECORD_FAILED,	  /* a control call, as .failure says */
	RECORD_RECOVERED, /* a later control call of that process has succeeded */
	RECORD_FABRIC,	  /* the process has opened a fabric of libfabric */
	RECORD_QP_MADE,
	RECORD_QP_KNOWN, /* of such a QP, once: it was seen to get ready, or known never to */
};

enum cm_role { CM_ROLE_NONE, CM_ROLE_CONNECTOR, CM_ROLE_ACCEPTOR };

struct call_failure {
	char call[24], program[16];
	uint16_t error;
	uint16_t rejection; /* the reason that InfiniBand's CM gives */
	uint16_t protocol;  /* of a socket's bind, else 0 */
	uint8_t has_vector; /* the call gave an address vector, whose GIDs are the record's
			     * addresses
			     */
	uint8_t gid_index;
	int64_t limit; /* the process's, that .error can stand for; or UNLIMITED */
};

/* The command wrote it, so a reader takes no field on trust. */
struct record {
	uint32_t kind;
	int32_t pid, thread;
	char device[NAME_SIZE];
	uint8_t port;
	uint8_t cm_role;
	uint8_t has_counts;
	uint8_t private_data_bytes; /* of an iWARP end's request or reply */
	uint8_t only_reads;	    /* an RC QP that has never allowed remote writes or atomics */
	uint16_t remote_lid;
	uint16_t path_mtu, port_mtu;
	uint32_t qp_number, remote_qp_number;
	uint32_t receive_psn;
	uint32_t sent, received;	 /* packets, modulo 2^24 */
	union ip_sockaddr local, remote; /* GIDs stand as IPv6 addresses */
	struct call_failure failure;
};

/* The first error that the provider or the pin library has printed. */
struct told_error {
	atomic_bool is_taken, is_written;
	uint32_t id;
	char message[FINDING_MESSAGE_SIZE], fix[4096];
};

/* The recorder exports it. */
__attribute__((visibility("default"))) void loopnic_tell_run(enum finding_id id,
							     const char *message, const char *fix);

/*
 * Any process writes and one reads. A writer takes a ticket, fills that slot, and then stamps it.
 * That needs no descriptor and no lock, so nothing that the command does can break it.
 */
struct record_ring {
	_Atomic uint64_t taken, read;
	atomic_bool lost;   /* a record could not be written */
	atomic_bool closed; /* nobody reads any more */
	struct told_error error;
	char tally[64]; /* the path of a struct tally, or empty */
	struct record_slot {
		_Atomic uint64_t stamp; /* the ticket plus one */
		struct record record;
	} slots[RECORD_SLOTS];
};

#endif
