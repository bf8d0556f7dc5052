/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Checked data between all pairs of ranks, each with itself too, in every way that MPI moves it. */
#include <mpi.h>
#include <stdio.h>

#define MAX_RANKS 16
#define LARGE 36000 /* for a rendezvous */
#define BLOCK 8192  /* of the alltoall, and of a put */

enum phase { MESSAGE, ALLTOALL, PUT, SUM };

static int rank, ranks;
static int out[MAX_RANKS][BLOCK], in[MAX_RANKS][BLOCK];

static int value(enum phase phase, int from, int to, int i)
{
	return ((i * 4 + (int)phase) * MAX_RANKS + from) * MAX_RANKS + to;
}

static void fill(int *buffer, int count, enum phase phase, int to)
{
	for (int i = 0; i < count; i++)
		buffer[i] = value(phase, rank, to, i);
}

static int count_wrong(const int *buffer, int count, enum phase phase, int from)
{
	int wrong = 0;

	for (int i = 0; i < count; i++)
		wrong += buffer[i] != value(phase, from, rank, i);
	return wrong;
}

static int exchange(void)
{
	static int sent[LARGE], received[LARGE];
	int wrong = 0;

	for (int step = 0; step < ranks; step++) {
		int to = (rank + step) % ranks, from = (rank + ranks - step) % ranks;
		MPI_Status status;

		fill(sent, LARGE, MESSAGE, to);
		MPI_Sendrecv(sent, LARGE, MPI_INT, to, step, received, LARGE, MPI_INT,
			     step % 2 ? MPI_ANY_SOURCE : from, step, MPI_COMM_WORLD, &status);
		wrong += count_wrong(received, LARGE, MESSAGE, from) + (status.MPI_SOURCE != from);
	}
	return wrong;
}

static int allreduce(void)
{
	int wrong = 0;

	fill(out[0], BLOCK, SUM, 0);
	MPI_Allreduce(out[0], in[0], BLOCK, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	for (int i = 0; i < BLOCK; i++) {
		int sum = 0;

		for (int from = 0; from < ranks; from++)
			sum += value(SUM, from, 0, i);
		wrong += in[0][i] != sum;
	}
	return wrong;
}

static void put_to_all(void)
{
	MPI_Win window;

	MPI_Win_create(in, sizeof(in), sizeof(in[0]), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
	MPI_Win_fence(0, window);
	for (int to = 0; to < ranks; to++)
		MPI_Put(out[to], BLOCK, MPI_INT, to, rank, BLOCK, MPI_INT, window);
	MPI_Win_fence(0, window);
	MPI_Win_free(&window);
}

static int block_to_each(enum phase phase)
{
	int wrong = 0;

	for (int to = 0; to < ranks; to++)
		fill(out[to], BLOCK, phase, to);
	if (phase == PUT)
		put_to_all();
	else
		MPI_Alltoall(out, BLOCK, MPI_INT, in, BLOCK, MPI_INT, MPI_COMM_WORLD);
	for (int from = 0; from < ranks; from++)
		wrong += count_wrong(in[from], BLOCK, phase, from);
	return wrong;
}

int main(int argc, char **argv)
{
	size_t payload;
	int wrong;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	if (ranks > MAX_RANKS) {
		fprintf(stderr, "at most %d ranks\n", MAX_RANKS);
		MPI_Abort(MPI_COMM_WORLD, 2);
	}

	wrong = exchange();
	wrong += allreduce();
	wrong += block_to_each(ALLTOALL);
	wrong += block_to_each(PUT);

	/* At the least. Open MPI copies a rank's own block of an alltoall, and its put to itself.
	 */
	payload = sizeof(int) * (size_t)(ranks * LARGE + BLOCK + 2 * (ranks - 1) * BLOCK);
	printf("rank %d of %d: %d wrong of %zu bytes received\n", rank, ranks, wrong, payload);
	MPI_Finalize();
	return wrong != 0;
}
