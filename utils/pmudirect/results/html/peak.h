/* The loop that does the most floating-point operations that this CPU can. */
#ifndef PMUD_UTILS_RESULTS_HTML_PEAK_H
#define PMUD_UTILS_RESULTS_HTML_PEAK_H

/* Gives the number of operations that it did. */
double run_peak_loop(long turns);

/* The chains are independent, and enough to hide the latency of a multiply and add, which compilers
 * fuse where they can. Volatile keeps them from working the loop out. */
#define DEFINE_PEAK_LOOP(name, bytes, chains)                                                      \
    double name(long turns)                                                                        \
    {                                                                                              \
        typedef double vector __attribute__((vector_size(bytes)));                                 \
        volatile double unknown = 1e-9;                                                            \
        const vector rate = (vector){0} + unknown;                                                 \
        vector sums[chains];                                                                       \
                                                                                                   \
        EACH_CHAIN(0, chains, sums[i] = rate + unknown);                                           \
        for (long turn = 0; turn < turns; turn++)                                                  \
            EACH_CHAIN(0, chains, sums[i] += sums[i] * rate);                                      \
        EACH_CHAIN(1, chains, sums[0] += sums[i]);                                                 \
        volatile vector result = sums[0];                                                          \
        return result[0] > 0 ? 2.0 * (double)turns * (chains) * (bytes) / sizeof(double) : 0;      \
    }
#define EACH_CHAIN(first, end, step)                                                               \
    _Pragma("GCC unroll 32") for (int i = first; i < (end); i++)(step)

#endif
