#!/bin/bash
# pmudirect events and pmudirect encode, as a user meets them.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

expect "the CSV has its header" "^pmu,name,code,umask,counters,description$" \
    pmudirect events --pmu p6 --csv
expect "a description with a comma is quoted" ',"[^"]*, [^"]*"$' pmudirect events --pmu via_c3 --csv
expect "presets are listed" "^PAPI_L1_DCM  *DATA_READ_CACHE_MISSES + DATA_WRITE_CACHE_MISSES" \
    pmudirect events --pmu winchip_c6
expect "a pattern matches an alias" "INST_DECODER" pmudirect events --pmu p6 inst_decoded
expect "a pattern takes wildcards" "L2_M_LINES_INM" pmudirect events --pmu p6 'l2_*inm'
expect "a pattern matches a description" "^p6  *DIV " pmudirect events --pmu p6 'divides'
expect "a colon matches a dot" "INST_RETIRED.ANY" pmudirect events --pmu icelake_server inst_retired:any
expect_status 1 "no match is said" "nothing matches" pmudirect events --pmu p6 zzz
expect_status 1 "a core lists only what it has" "nothing matches" \
    pmudirect events --pmu cortex_a53 STALL_BACKEND
expect "this machine's events are listed" "perf::TASK-CLOCK" pmudirect events
expect_status 2 "an unknown PMU is misuse" "there are: .* p6 " pmudirect events --pmu z80
expect_status 2 "an unknown option is misuse" "no option --nope" pmudirect events --nope
expect_status 2 "encode needs an event" "an event is missing" pmudirect encode --pmu p6

expect "a preset shows its registers" "^PMEVTYPER5  *0x80000008 " \
    pmudirect encode --pmu cortex_a53 PAPI_TOT_INS PAPI_TOT_CYC
expect "kernel mode on Arm includes EL2" "^PMEVTYPER5  *0x48000008 " \
    pmudirect encode --pmu pmuv3 INST_RETIRED:k
expect "P6 has its enable bit in the first selector alone" "^EVNTSEL0 .* 0x40002e " \
    pmudirect encode --pmu p6 MUL
expect "P6 takes edge, invert and threshold" "^EVNTSEL1 .* 0x28600c0 " \
    pmudirect encode --pmu p6 INST_RETIRED:k:e:i:c=2
expect "the Pentium M has its own masks" "config=0xf24 " pmudirect encode --pmu pentium_m L2_LINES_IN
expect "Zen's FLOPs merge two counters" "^PERF_CTL5 .* 0xf004000ff " \
    pmudirect encode --pmu amd_zen rff03
expect "XScale has no registers to show" "No registers: .*coprocessor 14" \
    pmudirect encode --pmu xscale_v1 PAPI_TOT_CYC
expect "the C3 has no perf config" "none: .*no perf_event driver" \
    pmudirect encode --pmu via_c3 VC3_INTERNAL_CLOCKS
expect_status 1 "two events for one counter" "each needs counter 1" pmudirect encode --pmu p6 MUL DIV
expect_status 1 "too many events" "3 events do not fit the 2 counters" \
    pmudirect encode --pmu xscale_v1 DC_MISS DC_ACCESS IC_MISS
expect_status 1 "a chip with no filter refuses :u" "together" \
    pmudirect encode --pmu via_c3 INTERNAL_CLOCKS:u
expect_status 1 "a withdrawn preset says why" "PAPI_BR_CN: ." pmudirect encode --pmu p6 PAPI_BR_CN
expect_status 1 "events that take two counters" "some events take two" \
    pmudirect encode --pmu amd_zen r3 r103 r203 r403
expect_status 1 "a raw code is not cut down to another" "codes end at 0xff$" \
    pmudirect encode --pmu cortex_a7 r1234

expect "perf's terms encode on any host" "type=4 config=0x200002a4 exclude_user$" \
    pmudirect encode --pmu amd_zen cpu/event=0xa4,umask=0x02,cmask=32/k
expect "Zen's event has twelve bits" "config=0x1000001a0 " pmudirect encode --pmu amd_zen cpu/event=0x1a0,umask=1/
expect "a term changes a named event" "config=0x10000c0 " pmudirect encode --pmu p6 cpu/inst_retired,cmask=1/
expect "a generic name takes the chip's code" "^PMEVTYPER5  *0x8000008 " \
    pmudirect encode --pmu cortex_a53 instructions:uk
expect "a cache event is the kernel's" "type=3 config=0x10000 " \
    pmudirect encode --pmu cortex_a53 L1-dcache-load-misses
expect "a hybrid has a PMU for each kind of core" "config=0x7ec4 " \
    pmudirect encode --pmu arrow_lake cpu_lowpower/br_inst_retired.cond/
expect_status 1 "other chips have none" "no core's PMU is named cpu_core" \
    pmudirect encode --pmu zen4 cpu_core/cycles/
expect_status 1 "a near miss is named" "did you mean L1-dcache-load-misses?" \
    pmudirect encode --pmu cortex_a53 L1-dcache-load-miss
expect_status 2 "stat keeps the commas between slashes" "^pmudirect.*: cpu/event=1,umsk=2/: " \
    pmudirect stat -e page-faults,cpu/event=1,umsk=2/,cycles true
