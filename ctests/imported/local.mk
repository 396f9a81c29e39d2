## lists/ holds invented events in the vendors' three forms. version-1/ is what the first release
## to import wrote for them: it must stay readable, so never write it anew.

AM_CPPFLAGS += -DIMPORTED_SAMPLE=\"$(abs_srcdir)/ctests/imported/version-1\"

check_PROGRAMS += ctests/imported/encodings
ctests_imported_encodings_LDADD = $(PMUD_LIBS)
check_PROGRAMS += ctests/imported/metric_rows
ctests_imported_metric_rows_SOURCES = ctests/imported/metric_rows.c $(metric_test_sources)
ctests_imported_metric_rows_LDADD = $(PMUD_LIBS)

EXTRA_DIST += ctests/imported/metrics.py
EXTRA_DIST += ctests/vendors.sh ctests/imported/lists ctests/imported/oracle.py \
	ctests/imported/version-1
