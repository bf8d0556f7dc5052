/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the preloaded recorder tells `run`, and the shared memory that carries it. */
#ifndef RIG_NOTE_H
#define RIG_NOTE_H

#include <stdatomic.h>

#include "model/finding.h"
#include "model/resource.h"

/* Names the file that holds the ring. */
#define RIG_NOTES_VARIABLE "LOOPNIC_NOTES"
#define RIG_NOTE_SLOTS 4096
#define RIG_PSN_MASK 0xffffff

enum rig_note_kind {
	RIG_NOTE_DOMAIN = 1,  /* a protection domain was made */
	RIG_NOTE_CONNECTED,   /* a QP has a peer; on iWARP, it is about to */
	RIG_NOTE_WITHDRAWN,   /* that iWARP connection did not come about */
	RIG_NOTE_DATAGRAM_QP, /* a UD QP is ready */
	RIG_NOTE_CLOSED,      /* a QP of either kind has done its work */
	RIG_NOTE_ADDRESS_HANDLE,
	RIG_NOTE_CALLING,   /* rdma_cm has asked for a peer */
	RIG_NOTE_REFUSED,   /* and that has said no, or the call has failed */
	RIG_NOTE_HIDDEN,    /* the process has QPs whose peers the recorder cannot see */
	RIG_NOTE_ELSEWHERE, /* from the pin library: the peer in .remote is not on this host */
	RIG_NOTE_JOINED,    /* a UD QP has joined a multicast group */
	RIG_NOTE_UNUSED_QP, /* a QP ends that was never ready */
	RIG_NOTE_OPENED,    /* a device was opened */
	RIG_NOTE_LARGE_MTU, /* a QP is given a path MTU above its port's */
	RIG_NOTE_FAILED,    /* a control call, as .failure says */
	RIG_NOTE_RECOVERED, /* a later control call of that process has succeeded */
	RIG_NOTE_FABRIC,    /* the process has opened a fabric of libfabric */
	RIG_NOTE_QP_MADE,
	RIG_NOTE_QP_KNOWN, /* of such a QP, once: it was seen to get ready, or known never to */
};

enum rig_cm_role { RIG_NO_CM_ROLE, RIG_CONNECTOR, RIG_ACCEPTOR };

struct rig_call_failure {
	char call[24], program[16];
	uint16_t error;
	uint16_t rejection; /* the reason that InfiniBand's CM gives */
	uint16_t protocol;  /* of a socket's bind, else 0 */
	uint8_t has_vector; /* the call gave an address vector, whose GIDs are the note's addresses
			     */
	uint8_t gid_index;
	int64_t limit; /* the process's, that .error can stand for; or RIG_UNLIMITED */
};

/* The command wrote it, so a reader takes no field on trust. */
struct rig_note {
	uint32_t kind;
	int32_t pid, thread;
	char device[RIG_NAME_SIZE];
	uint8_t port;
	uint8_t cm_role;
	uint8_t has_counts;
	uint8_t private_data_bytes; /* of an iWARP end's request or reply */
	uint8_t only_reads;	    /* an RC QP that has never allowed remote writes or atomics */
	uint16_t remote_lid;
	uint16_t path_mtu, port_mtu;
	uint32_t qp_number, remote_qp_number;
	uint32_t receive_psn;
	uint32_t sent, received;	  /* packets, modulo 2^24 */
	union rig_sockaddr local, remote; /* GIDs stand as IPv6 addresses */
	struct rig_call_failure failure;
};

/* The first error that the provider or the pin library has printed. */
struct rig_told_error {
	atomic_bool is_taken, is_written;
	uint32_t id;
	char message[RIG_MESSAGE_SIZE], fix[4096];
};

/* The recorder exports it. */
__attribute__((visibility("default"))) void loopnic_tell_run(enum rig_finding_id id,
							     const char *message, const char *fix);

/*
 * Any process writes and one reads. A writer takes a ticket, fills that slot, and then stamps it.
 * That needs no descriptor and no lock, so nothing that the command does can break it.
 */
struct rig_note_ring {
	_Atomic uint64_t taken, read;
	atomic_bool lost;   /* a note could not be written */
	atomic_bool closed; /* nobody reads any more */
	struct rig_told_error error;
	char tally[64]; /* the path of a struct rig_tally, or empty */
	struct rig_note_slot {
		_Atomic uint64_t stamp; /* the ticket plus one */
		struct rig_note note;
	} slots[RIG_NOTE_SLOTS];
};

#endif
