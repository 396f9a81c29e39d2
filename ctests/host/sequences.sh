#!/bin/bash
# Random sequences of PAPI calls, on software events. They are too short to make a hot loop.
for warm in auto 1; do
    PAPI_PMUDIRECT_WARM=$warm "${BUILDDIR:?}/ctests/sequences/sequences" |
        sed -E "s/^(not )?ok - /&WARM=$warm: /"
    ((PIPESTATUS[0] == 0)) || exit 1
done
