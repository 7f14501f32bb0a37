# Each kernel here runs as its variant for the CPU and in its general form, and the two must agree.
include(../conformance/devices.cmake)

accel_architectures(architectures)
string(TOLOWER "${ACCEL_VARIANTS}" variants)
if(NOT architectures OR NOT ACCEL_HAS_CPU OR variants STREQUAL "off"
        OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"
        OR CMAKE_CXX_FLAGS MATCHES "-fsanitize|--coverage")
    add_test(NAME cpu_variants
        COMMAND "${CMAKE_COMMAND}" -E echo "skipped: this build makes no variants for the CPU")
    set_tests_properties(cpu_variants PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
    return()
endif()

set(ACCEL_CPU_VARIANTS_SEED 1 CACHE STRING "The seed of the random kernels in tests/cpu_variants")
set(ACCEL_CPU_VARIANTS_KERNELS 6 CACHE STRING "How many of those there are")
mark_as_advanced(ACCEL_CPU_VARIANTS_SEED ACCEL_CPU_VARIANTS_KERNELS)

add_executable(cpu_variants_generator generator.cpp)
target_link_libraries(cpu_variants_generator PRIVATE accel_internal)
target_compile_options(cpu_variants_generator PRIVATE -O0)
add_custom_command(OUTPUT random_kernels.hpp
    COMMAND cpu_variants_generator ${ACCEL_CPU_VARIANTS_SEED} ${ACCEL_CPU_VARIANTS_KERNELS}
        > random_kernels.hpp
    DEPENDS cpu_variants_generator)
add_custom_target(cpu_variants_sources DEPENDS random_kernels.hpp)

# No GPU runs these kernels, so one architecture is enough to bring accel-cc.
list(GET architectures 0 first)
if(first MATCHES "^sm_")
    set(ACCEL_CUDA_ARCHITECTURES ${first})
    set(ACCEL_HIP_ARCHITECTURES "")
else()
    set(ACCEL_HIP_ARCHITECTURES ${first})
endif()
set(ACCEL_DETAIL_NO_CPU_VARIANTS OFF)

add_executable(cpu_variants cpu_variants_test.cpp)
add_dependencies(cpu_variants cpu_variants_sources)
target_include_directories(cpu_variants PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(cpu_variants PRIVATE
    accel::core accel::algorithms accel_internal accel_doctest_main)
target_compile_options(cpu_variants PRIVATE -O1 -ffp-contract=off)
set_source_files_properties(cpu_variants_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
accel_add_kernels(cpu_variants kernels.hpp random_kernels.hpp)

accel_test_on_devices(cpu_variants cpu cpu_wave64)
add_test(NAME cpu_variants.avx2 COMMAND cpu_variants)
set_tests_properties(cpu_variants.avx2 PROPERTIES ENVIRONMENT ACCEL_TEST_NO_AVX512=1)
set_tests_properties(cpu_variants.cpu cpu_variants.cpu_wave64 cpu_variants.avx2
    PROPERTIES SKIP_RETURN_CODE 77)
