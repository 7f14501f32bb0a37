# Generated kernels must give the bits that the same functions give as plain host code. To search
# further, configure with other seeds or more rounds, and build and run `differential` again.
set(ACCEL_DIFFERENTIAL_SEED 1 CACHE STRING "The seed of the differential test's kernels and inputs")
set(ACCEL_DIFFERENTIAL_ROUNDS 1 CACHE STRING
    "How many times the differential test's kernels use each operation on each type")

find_package(Python3 3.11 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
    add_test(NAME differential COMMAND sh -c "echo 'skipped: Python 3.11 was not found' && exit 77")
    set_tests_properties(differential PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated.hpp")
add_custom_command(OUTPUT "${generated}"
    COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/generate.py"
            ${ACCEL_DIFFERENTIAL_SEED} ${ACCEL_DIFFERENTIAL_ROUNDS} "${generated}"
    DEPENDS generate.py statements.py
    VERBATIM)
add_custom_target(differential_source DEPENDS "${generated}")

add_library(differential_kernels STATIC)
add_dependencies(differential_kernels differential_source)
target_link_libraries(differential_kernels PUBLIC accel::core)
target_include_directories(differential_kernels PUBLIC
    "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
accel_add_kernels(differential_kernels kernels.hpp)

add_executable(differential main.cpp)
target_link_libraries(differential PRIVATE differential_kernels accel_internal)
# The reference shares no optimiser with the kernels.
target_compile_options(differential PRIVATE -O0)

accel_test_on_devices(differential cpu gfx1100_emulated gfx942_emulated gfx1201_emulated cuda hip)
