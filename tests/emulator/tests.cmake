# Adds tests that run on the emulated AMD GPU, from any folder.

set(ACCEL_TEST_HIP_ROOT "$ENV{ACCEL_TEST_HIP_ROOT}" CACHE PATH
    "A second HIP release to test against, with lib/ and include/")
find_path(ACCEL_HSA_INCLUDE_DIR hsa/amd_hsa_queue.h HINTS ${ACCEL_HIP_INCLUDE_DIR})
mark_as_advanced(ACCEL_HSA_INCLUDE_DIR)
set(ACCEL_EMULATE ${PROJECT_BINARY_DIR}/tests/emulator/emulate)

# Why this build has no emulated GPU, or else empty.
set(ACCEL_NO_EMULATOR "")
if(NOT ACCEL_HAS_HIP)
    set(ACCEL_NO_EMULATOR "this build has no hip backend")
elseif(NOT ACCEL_HSA_INCLUDE_DIR)
    set(ACCEL_NO_EMULATOR "the emulated GPU needs the HSA headers (libhsa-runtime-dev)")
elseif(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(ACCEL_NO_EMULATOR "the emulated GPU cannot be preloaded under a sanitizer")
endif()

# accel_test_emulated(<name> <architecture> <command>...)
#     The architecture must be among ACCEL_HIP_ARCHITECTURES, or the test is skipped. It is a slow
#     one unless ACCEL_AMD_EMULATOR is set.
function(accel_test_emulated name architecture)
    set(reason "${ACCEL_NO_EMULATOR}")
    if(NOT reason AND NOT ACCEL_HIP_ARCHITECTURES MATCHES "${architecture}")
        set(reason "this build has no ${architecture} code")
    endif()
    if(reason)
        add_test(NAME ${name} COMMAND sh -c "echo \"skipped: $0\" && exit 77" "${reason}")
    else()
        add_test(NAME ${name} COMMAND ${ACCEL_EMULATE} ${architecture} ${ARGN})
    endif()
    # The emulator's launches are too small to take the wide forms by themselves.
    set_tests_properties(${name} PROPERTIES LABELS emulated SKIP_RETURN_CODE 77 TIMEOUT 900
        ENVIRONMENT ACCEL_VARIANTS=eager)
    if("$ENV{ACCEL_AMD_EMULATOR}" STREQUAL "")
        set_property(TEST ${name} APPEND PROPERTY LABELS slow)
    endif()
endfunction()
