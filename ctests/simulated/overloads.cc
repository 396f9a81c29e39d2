// Functions whose symbols hold more than their names and parameters.
#include <string>

#include "flops.h"

namespace space
{
FUNCTION void solve(char)
{
    flops(1);
}

template <class T> FUNCTION std::pair<T, long> solve(T)
{
    flops(10);
    return {};
}

__attribute__((noipa)) std::string solve(double)
{
    flops(100);
    return {};
}

template <class T> struct box {
    __attribute__((noipa)) void operator()(int)
    {
        flops(1000);
    }
};

template <class T> FUNCTION void operator<<(box<T>, int)
{
    flops(10000);
}
} // namespace space

int main()
{
    space::box<void(int)> box;

    space::solve('a');
    space::solve(1);
    space::solve(1.0);
    box(1);
    box << 1;
}
