# What only the CPU backend promises. This is a program of its own because it replaces operator new,
# forks, and has kernels that no GPU can build.
set(ACCEL_CUDA_ARCHITECTURES "")
set(ACCEL_HIP_ARCHITECTURES "")

add_executable(cpu_backend_test cpu_backend_test.cpp host_code.cpp)
target_link_libraries(cpu_backend_test PRIVATE accel::core accel_internal accel_doctest_main)
target_compile_options(cpu_backend_test PRIVATE -Og)
accel_add_kernels(cpu_backend_test kernels.hpp)

if(ACCEL_HAS_CPU)
    add_test(NAME conformance.cpu_backend COMMAND cpu_backend_test)
else()
    add_test(NAME conformance.cpu_backend
        COMMAND "${CMAKE_COMMAND}" -E echo "skipped: this build has no CPU backend")
    set_tests_properties(conformance.cpu_backend PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endif()
set_tests_properties(conformance.cpu_backend PROPERTIES TIMEOUT 600)
