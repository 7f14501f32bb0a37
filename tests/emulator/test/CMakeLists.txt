# Each image is a processor and a code object version.
set(images)
foreach(target gfx1100-v4 gfx1100-v5 gfx1201-v5 gfx942-v5)
    string(REGEX MATCH "(.+)-v(.+)" match ${target})
    add_custom_command(OUTPUT ${target}.co
        COMMAND ${ACCEL_CLANG} -x hip -std=c++20 -O3 -nogpuinc -nogpulib --cuda-device-only
            --no-gpu-bundle-output --offload-arch=${CMAKE_MATCH_1}
            -mcode-object-version=${CMAKE_MATCH_2}
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${target}.co
        DEPENDS kernels.hip arithmetic.hpp
        VERBATIM)
    list(APPEND images ${target}.co)
endforeach()

add_executable(emulator_test ${images} instruction_test.cpp runtime_test.cpp support.cpp)
accel_add_kernels(emulator_test kernels.hpp)
target_link_libraries(emulator_test PRIVATE accel::core accel_internal doctest::doctest)
target_compile_definitions(emulator_test PRIVATE IMAGE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(emulator_test PRIVATE -O0)
# This one holds the test runner.
set_source_files_properties(support.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
accel_unify(emulator_test)

set(program $<TARGET_FILE:emulator_test>)
foreach(architecture gfx1100 gfx942 gfx1201)
    accel_test_emulated(emulator.${architecture} ${architecture} ${program})
    # These images start HIP's hostcall listener, whose stack has to outlive it: see docs/amd.md.
    set_property(TEST emulator.${architecture} APPEND PROPERTY
        ENVIRONMENT GLIBC_TUNABLES=glibc.pthread.stack_cache_size=17179869184)
endforeach()

# Debian's ROCm 5.2, which knows gfx90a but not gfx1100. These two tests run no kernel of ours.
find_file(hip_5 libamdhip64.so.5 NO_CACHE HINTS ${ACCEL_HIP_INCLUDE_DIR}/../lib
    PATH_SUFFIXES ${CMAKE_LIBRARY_ARCHITECTURE})
if(hip_5)
    file(REAL_PATH ${hip_5} hip_5_file)
endif()
if(NOT hip_5_file MATCHES "\\.so\\.5\\.2")
    set(ACCEL_NO_EMULATOR "the runtime of ROCm 5.2 is not installed")
endif()
set(ACCEL_HIP_ARCHITECTURES gfx90a gfx1100)
accel_test_emulated(emulator.hip5.fills gfx90a ${program} "--test-case=fill:*")
accel_test_emulated(emulator.hip5.unknown_gpu gfx1100 ${program})
cmake_path(GET hip_5 PARENT_PATH hip_5_folder)
set_tests_properties(emulator.hip5.fills emulator.hip5.unknown_gpu PROPERTIES
    ENVIRONMENT "ACCEL_EMULATOR_HIP=${hip_5_folder}")
set_tests_properties(emulator.hip5.unknown_gpu PROPERTIES
    PASS_REGULAR_EXPRESSION "a GPU \\(gfx1100\\) that this HIP runtime does not know")
