! Counts the page faults of filling a 1 MiB array, twice. Any other event's name works as well.
!   gfortran -I$PREFIX/include faults.f90 -L$PREFIX/lib -lpapi
program faults
    use, intrinsic :: iso_fortran_env, only: error_unit, int64, real64
    implicit none
    include 'f90papi.h'

    real(real64), allocatable :: array(:)
    integer(int64) :: counts(1), by_pass(2)
    integer :: set, status, pass

    status = PAPI_VER_CURRENT
    call PAPIF_library_init(status)
    call require('PAPIF_library_init')
    set = PAPI_NULL
    call PAPIF_create_eventset(set, status)
    call require('PAPIF_create_eventset')
    call PAPIF_add_named_event(set, 'perf::PAGE-FAULTS', status)
    call require('PAPIF_add_named_event')

    allocate (array(131072))
    do pass = 1, 2
        call PAPIF_start(set, status)
        call require('PAPIF_start')
        array = pass
        call PAPIF_stop(set, counts, status)
        call require('PAPIF_stop')
        by_pass(pass) = counts(1)
    end do
    print '(a, i0, a, i0, a, i0)', 'page faults: ', by_pass(1), ' then ', by_pass(2), &
        '; sum ', nint(sum(array))

contains

    subroutine require(what)
        character(*), intent(in) :: what

        if (status >= PAPI_OK) return
        write (error_unit, '(2a, i0)') what, ' failed with ', status
        error stop
    end subroutine
end program
