! Three sweeps over an array in OpenACC.
program relax
  implicit none
  integer, parameter :: n = 1048576
  real, allocatable :: values(:)
  integer :: i, sweep
  allocate(values(n), source=0.0)
  !$acc data copy(values)
  do sweep = 1, 3
    !$acc parallel loop
    do i = 1, n
      values(i) = 2 * values(i) + 1
    end do
  end do
  !$acc end data
  if (values(7) /= 7) error stop
end program
