## Known work among neighbours, counted by our libpapi and by the distribution's.

check_LIBRARIES += ctests/crowd/libdirector.a
ctests_crowd_libdirector_a_SOURCES = ctests/crowd/director.h ctests/crowd/director.c \
	ctests/crowd/profiler.h ctests/crowd/profiler.c ctests/crowd/scene.h \
	ctests/crowd/description.c ctests/crowd/ledger.h ctests/crowd/ledger.c \
	ctests/crowd/stage.h ctests/crowd/stage.c ctests/crowd/events.h ctests/crowd/events.c
crowd_ldadd = ctests/crowd/libdirector.a $(PAPI_LDADD)

check_PROGRAMS += ctests/crowd/crowd_random ctests/crowd/crowd_named ctests/crowd/crowd_stopped
ctests_crowd_crowd_random_SOURCES = ctests/crowd/crowd_random.c ctests/crowd/generator.c
ctests_crowd_crowd_random_LDADD = $(crowd_ldadd)
ctests_crowd_crowd_named_LDADD = $(crowd_ldadd)
ctests_crowd_crowd_stopped_LDADD = $(crowd_ldadd)

check_PROGRAMS += ctests/crowd/crowd_player ctests/crowd/crowd_child
ctests_crowd_crowd_player_SOURCES = ctests/crowd/crowd_player.c ctests/crowd/subject.h \
	ctests/crowd/subject.c ctests/crowd/activities.c ctests/crowd/judge.h ctests/crowd/judge.c
ctests_crowd_crowd_player_LDADD = ctests/crowd/libdirector.a $(PAPI_LIBS)
ctests_crowd_crowd_child_LDADD =
