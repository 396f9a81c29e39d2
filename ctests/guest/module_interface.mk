## Programs that speak to the kernel module with no library between.

check_LIBRARIES += ctests/guest/libmoduledevice.a
ctests_guest_libmoduledevice_a_SOURCES = ctests/guest/module_device.c ctests/guest/module_device.h
module_device_ldadd = ctests/guest/libmoduledevice.a ctests/libharness.a -lpthread

check_PROGRAMS += ctests/guest/module_values ctests/guest/module_lifetimes \
	ctests/guest/module_machine ctests/guest/module_random ctests/guest/module_throttled
ctests_guest_module_values_LDADD = $(module_device_ldadd)
ctests_guest_module_lifetimes_LDADD = $(module_device_ldadd)
ctests_guest_module_machine_LDADD = $(module_device_ldadd)
ctests_guest_module_random_LDADD = $(module_device_ldadd)
ctests_guest_module_throttled_LDADD = $(module_device_ldadd)
