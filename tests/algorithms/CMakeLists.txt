include(../conformance/devices.cmake)

add_library(algorithms_kernels STATIC)
target_link_libraries(algorithms_kernels PUBLIC accel::algorithms)
accel_add_kernels(algorithms_kernels edge_kernels.hpp kernels.hpp)

add_executable(algorithms_test block_test.cpp contract_test.cpp device_test.cpp
    ended_threads_test.cpp lookup_test.cpp nan_test.cpp random_test.cpp sort_test.cpp view_test.cpp
    widening_test.cpp)
target_link_libraries(algorithms_test PRIVATE algorithms_kernels accel_internal accel_doctest_main)
# The many instances of the checks take longer to optimise than to run.
target_compile_options(algorithms_test PRIVATE -Og)
accel_unify(algorithms_test)

function(add_lambdas_test name level)
    add_executable(${name} lambdas/plain.cpp)
    target_link_libraries(${name} PRIVATE algorithms_kernels accel_internal accel_doctest_main)
    target_compile_options(${name} PRIVATE ${level})
    accel_add_sources(${name} lambdas/loops_test.cpp lambdas/operators_test.cpp)
    # A quick build has only the examples' lambdas.
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${ACCEL_QUICK_BUILD})
endfunction()
add_lambdas_test(lambdas_test -O1)

# With no GPU, the project's own compiler builds the same files.
function(add_lambdas_test_for_no_gpu)
    set(ACCEL_CUDA_ARCHITECTURES "")
    set(ACCEL_HIP_ARCHITECTURES "")
    add_lambdas_test(lambdas_no_gpu -Og)
    accel_test_on_devices(lambdas_no_gpu cpu)
endfunction()
add_lambdas_test_for_no_gpu()

foreach(name algorithms lambdas)
    accel_test_on_devices(${name}_test cpu cpu_wave64 gfx1100_emulated gfx942_emulated)
    # On the default device.
    add_test(NAME ${name}.huge COMMAND ${name}_test --test-suite=huge --no-skip)
    set_tests_properties(${name}.huge PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endforeach()
get_directory_property(slow TESTS)
list(FILTER slow INCLUDE REGEX "^lambdas")
set_property(TEST ${slow} APPEND PROPERTY LABELS slow)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(ACCEL_HAS_HIP AND ACCEL_HIP_ARCHITECTURES AND Python3_FOUND)
    add_library(algorithms_add STATIC)
    target_link_libraries(algorithms_add PRIVATE accel::core)
    accel_add_kernels(algorithms_add "${PROJECT_SOURCE_DIR}/examples/add/add.hpp")
    add_test(NAME algorithms.amdgcn
        COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/amdgcn_test.py" "${ACCEL_LLVM_DIR}"
            "${CMAKE_CURRENT_BINARY_DIR}/algorithms_add.kernels"
            "${PROJECT_BINARY_DIR}/algorithms/accel_algorithms.kernels")
else()
    add_test(NAME algorithms.amdgcn
        COMMAND "${CMAKE_COMMAND}" -E echo "skipped: it needs the HIP backend and Python 3.10")
    set_tests_properties(algorithms.amdgcn PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endif()
