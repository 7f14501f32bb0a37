accel_find_package(doctest doctest-dev)

include(architectures.cmake)

file(CONFIGURE OUTPUT doctest_main.cpp
    CONTENT "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n")
add_library(accel_doctest_main STATIC "${CMAKE_CURRENT_BINARY_DIR}/doctest_main.cpp")
target_link_libraries(accel_doctest_main PUBLIC doctest::doctest)
# Optimising the test runner would take longer than it ever saves.
target_compile_options(accel_doctest_main PRIVATE -O0)

function(skipped_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo \"$0\"; exit 77" "skipped: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

include(emulator/tests.cmake)

add_subdirectory(layers)
add_subdirectory(image)
add_subdirectory(fuzz)
if(ACCEL_FUZZ)
    get_directory_property(fuzzers DIRECTORY fuzz BUILDSYSTEM_TARGETS)
    add_custom_target(accel_fuzzers DEPENDS ${fuzzers})
endif()
if(ACCEL_HAS_CUDA OR ACCEL_HAS_HIP)
    add_subdirectory(standin)
endif()

# Only the slow tests of these two folders run RDNA 4's code.
if(NOT ACCEL_NO_EMULATOR AND NOT ACCEL_QUICK_BUILD AND "gfx1100" IN_LIST ACCEL_HIP_ARCHITECTURES
        AND "gfx1201" IN_LIST ACCEL_DEFAULT_HIP_ARCHITECTURES)
    list(APPEND ACCEL_HIP_ARCHITECTURES gfx1201)
    list(REMOVE_DUPLICATES ACCEL_HIP_ARCHITECTURES)
endif()
if(NOT ACCEL_NO_EMULATOR)
    add_subdirectory(emulator)
endif()
add_subdirectory(conformance)
include(architectures.cmake)

add_subdirectory(compiler)
add_subdirectory(cpu_variants)
add_subdirectory(variants)
add_subdirectory(stacks)
add_subdirectory(algorithms)
if(TARGET accel_jit)
    add_subdirectory(jit)
endif()
add_subdirectory(python)
if(TARGET accel_tool)
    add_subdirectory(selftest)
endif()
add_subdirectory(docs)
add_subdirectory(build)
add_subdirectory(release)

include(quick.cmake)
