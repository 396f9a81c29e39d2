! Each of Fortran's rate calls, around a known number of additions. Prints TAP lines.
program rates
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    implicit none
    include 'f90papi.h'

    integer(int64), parameter :: additions = 100000
    real(real64), volatile :: total = 0
    real(real32) :: real_time, process_time, rate
    integer(int64) :: count, reference, core
    integer :: status, pass

    status = PAPI_VER_CURRENT
    call PAPIF_library_init(status)

    ! The first call of each kind starts it.
    do pass = 1, 2
        call add
        call PAPIF_flops_rate(PAPI_DP_OPS, real_time, process_time, count, rate, status)
    end do
    call report('PAPIF_flops_rate', counted_additions() .and. is_per_microsecond())

    do pass = 1, 2
        call add
        call PAPIF_flops_rate(PAPI_SP_OPS, real_time, process_time, count, rate, status)
    end do
    call report('PAPIF_flops_rate heeds its event', status == PAPI_OK .and. count < 20)

    do pass = 1, 2
        call add
        call PAPIF_flips_rate(PAPI_FP_INS, real_time, process_time, count, rate, status)
    end do
    call report('PAPIF_flips_rate', counted_additions() .and. is_per_microsecond())

    do pass = 1, 2
        call add
        call PAPIF_epc(PAPI_FP_INS, real_time, process_time, reference, core, count, rate, status)
    end do
    call report('PAPIF_epc', counted_additions() .and. is_near(rate, real(count) / real(core)))

    do pass = 1, 2
        call add
        call PAPIF_epc(0, real_time, process_time, reference, core, count, rate, status)
    end do
    call report('PAPIF_epc of event 0 counts instructions', counted_instructions())

    do pass = 1, 2
        call add
        call PAPIF_ipc(real_time, process_time, count, rate, status)
    end do
    call report('PAPIF_ipc', counted_instructions())

    call PAPIF_rate_stop(status)
    call report('PAPIF_rate_stop', status == PAPI_OK)

    call PAPIF_flops_rate(PAPI_TOT_INS, real_time, process_time, count, rate, status)
    call report('PAPIF_flops_rate refuses another event', status == PAPI_ENOEVNT)

contains

    subroutine add
        integer(int64) :: turn

        do turn = 1, additions
            total = total + 1
        end do
    end subroutine

    logical function counted_additions()
        counted_additions = status == PAPI_OK .and. count >= additions .and. count < additions + 20
    end function

    logical function counted_instructions()
        counted_instructions = status == PAPI_OK .and. rate > 0 .and. &
            count > 3 * additions .and. count < 12 * additions
    end function

    logical function is_per_microsecond()
        is_per_microsecond = real_time > 0 .and. is_near(rate * process_time * 1e6, real(count))
    end function

    logical function is_near(value, expected)
        real(real32), intent(in) :: value, expected

        is_near = abs(value - expected) < expected / 1000
    end function

    subroutine report(name, passed)
        character(*), intent(in) :: name
        logical, intent(in) :: passed

        if (passed) then
            print '(2a)', 'ok - ', name
        else
            print '(a, i0, a, i0, a, g0)', '# status ', status, ', count ', count, ', rate ', rate
            print '(2a)', 'not ok - ', name
        end if
    end subroutine
end program
