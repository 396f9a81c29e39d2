/* The program that subjects run as their child. It loads no libpapi, and so starts quickly. */
#include "ctests/crowd/ledger.h"

int main(void)
{
    known_loop(CHILD_TURNS);
    return 0;
}
