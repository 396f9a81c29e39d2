## The suites here build their own programs, each for several kinds of CPU.

EXTRA_DIST += $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/ctests/differential/*))
