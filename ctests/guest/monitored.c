/* monitored pinned|flexible N COMMAND...: runs the command while a monitor holds N counters. */
#include <stdlib.h>
#include <string.h>

#include "ctests/guest/monitor.h"

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        if (take_counter(strcmp(argv[1], "pinned") == 0) < 0)
            return 1;
    execvp(argv[3], argv + 3);
    return 127;
}
