! A procedure of a module, with 1000 operations, and a program with 10 of its own.
module physics
contains
    subroutine advect(count)
        integer :: count, i
        double precision, volatile :: sum

        sum = 0
        do i = 1, count
            sum = sum + 1
        end do
    end subroutine

    subroutine step()
        call advect(1000)
    end subroutine
end module

program model
    use physics
    call step()
    call advect(10)
end program
