# The safety net of the variants. To search further, configure with other seeds or more kernels, and
# build and run `edges` and `edges_audited` again. Their argument is the number of rounds.
set(ACCEL_EDGES_SEED 1 CACHE STRING "The seed of the random kernels that test the variants")
set(ACCEL_EDGES_KERNELS 24 CACHE STRING "How many of those kernels there are")
set(devices cpu gfx1100_emulated gfx942_emulated cuda hip)

add_executable(intervals_test intervals_test.cpp)
target_include_directories(intervals_test PRIVATE "${ACCEL_FORMAT_INCLUDE_DIR}")
target_link_libraries(intervals_test PRIVATE accel_internal accel_doctest_main)
add_test(NAME intervals COMMAND intervals_test)

add_library(variants_forms STATIC forms.cpp)
target_link_libraries(variants_forms PUBLIC accel::core accel_internal)
target_compile_options(variants_forms PUBLIC -O0)

add_library(variants_kernels STATIC)
target_link_libraries(variants_kernels PUBLIC accel::core)
accel_add_kernels(variants_kernels kernels.hpp)
add_executable(variants_test variants_test.cpp)
target_link_libraries(variants_test PRIVATE variants_kernels variants_forms accel_doctest_main)
accel_test_on_devices(variants_test ${devices} cuda_standin)
# It clears 4 GiB.
set_property(TEST variants_test.cuda_standin APPEND PROPERTY LABELS slow)

if(ACCEL_QUICK_BUILD)
    return()
endif()
find_package(Python3 3.11 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
    add_test(NAME edges COMMAND sh -c "echo 'skipped: Python 3.11 was not found' && exit 77")
    set_tests_properties(edges PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
    return()
endif()

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated.hpp")
add_custom_command(OUTPUT "${generated}"
    COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/generate.py"
            ${ACCEL_EDGES_SEED} ${ACCEL_EDGES_KERNELS} "${generated}"
    DEPENDS generate.py
    VERBATIM)
add_custom_target(edges_source DEPENDS "${generated}")
add_library(edges_main OBJECT edges.cpp)
add_dependencies(edges_main edges_source)
target_link_libraries(edges_main PUBLIC variants_forms)
target_include_directories(edges_main PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")

function(add_edges name mode)
    set(ACCEL_VARIANTS ${mode})
    add_library(${name}_kernels STATIC)
    add_dependencies(${name}_kernels edges_source)
    target_link_libraries(${name}_kernels PUBLIC accel::core)
    target_include_directories(${name}_kernels PRIVATE . "${CMAKE_CURRENT_BINARY_DIR}")
    accel_add_kernels(${name}_kernels edge_kernels.hpp)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE edges_main ${name}_kernels)
    accel_test_on_devices(${name} ${devices})
endfunction()

add_edges(edges on)
add_edges(edges_audited audit)
get_directory_property(slow TESTS)
list(FILTER slow INCLUDE REGEX "^edges")
set_property(TEST ${slow} APPEND PROPERTY LABELS slow)
