// An exception that passes a destructor on its way. ctests/host/callers.sh knows the operations.
#include "flops.h"

struct guard {
    ~guard()
    {
        leaf(2000);
    }
};

FUNCTION void thrower()
{
    flops(1000);
    throw 1;
}

FUNCTION void unwound()
{
    const guard local;

    thrower();
    flops(99);
}

FUNCTION void catcher()
{
    try {
        unwound();
    } catch (int) {
        flops(4000);
    }
}

int main()
{
    catcher();
    catcher();
    flops(9);
}
