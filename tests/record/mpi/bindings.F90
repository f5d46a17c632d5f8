! The same calls through each of Fortran's bindings. BINDING is 77, 90 or 2008.
program bindings
#if BINDING == 2008
  use mpi_f08
  implicit none
  type(MPI_Comm) :: reversed
  type(MPI_Request) :: requests(2)
#else
#if BINDING == 90
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: reversed, requests(2)
#endif
  integer :: rank, error, sent(3), received(3), total(1)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  sent = rank + 1
  call MPI_Irecv(received, 3, MPI_INTEGER, MPI_ANY_SOURCE, 5, reversed, requests(1), error)
  call MPI_Isend(sent, 3, MPI_INTEGER, rank, 5, reversed, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  total = received(1)
  call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, reversed, error)
  if (rank == 0) print '(A, I0)', 'sum ', total(1)
  call MPI_Finalize(error)
end program
