/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Rank 0 puts 4 MiB into a window of rank 1, and sends nothing else of any size. */
#include <mpi.h>
#include <stdio.h>

#define COUNT (1 << 20)

static int data[COUNT];

int main(int argc, char **argv)
{
	int rank, wrong = 0;
	MPI_Win window;
	int *base;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < COUNT; i++)
		data[i] = i;
	MPI_Win_allocate(sizeof(data), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
	MPI_Win_fence(0, window);
	if (!rank)
		MPI_Put(data, COUNT, MPI_INT, 1, 0, COUNT, MPI_INT, window);
	MPI_Win_fence(0, window);
	for (int i = 0; rank == 1 && i < COUNT; i++)
		wrong += base[i] != i;
	MPI_Win_free(&window);
	printf("rank %d: %d wrong\n", rank, wrong);
	MPI_Finalize();
	return wrong != 0;
}
