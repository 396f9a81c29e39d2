allowlistdir = $(pkgdatadir)/msr-safe
dist_allowlist_DATA = utils/msr-safe/intel.allowlist utils/msr-safe/p6.allowlist \
	utils/msr-safe/via_c3.allowlist utils/msr-safe/winchip.allowlist utils/msr-safe/zen.allowlist
