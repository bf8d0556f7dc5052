/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Point-to-point between every pair of ranks, then an allreduce. */
#include <mpi.h>
#include <stdio.h>

#define COUNT 65536

static int out[COUNT], in[COUNT];

static void fill(int rank)
{
	for (int i = 0; i < COUNT; i++)
		out[i] = i + rank;
}

static int count_wrong(int factor, int offset)
{
	int wrong = 0;

	for (int i = 0; i < COUNT; i++)
		wrong += in[i] != factor * i + offset;
	return wrong;
}

int main(int argc, char **argv)
{
	int rank, ranks, wrong = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	fill(rank);

	for (int step = 1; step < ranks; step++) {
		int to = (rank + step) % ranks, from = (rank + ranks - step) % ranks;

		MPI_Sendrecv(out, COUNT, MPI_INT, to, 0, in, COUNT, MPI_INT, from, 0,
			     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		wrong += count_wrong(1, from);
	}
	MPI_Allreduce(out, in, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	wrong += count_wrong(ranks, ranks * (ranks - 1) / 2);

	printf("rank %d of %d: %d wrong\n", rank, ranks, wrong);
	MPI_Finalize();
	return wrong != 0;
}
