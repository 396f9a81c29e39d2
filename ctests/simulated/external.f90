! A procedure outside any module, whose symbol gains an underscore.
subroutine advance(x)
    double precision :: x
    integer :: i

    do i = 1, 7
        x = x + 1
    end do
end subroutine

program external
    double precision :: x = 0

    call advance(x)
    x = x + 1
end program
