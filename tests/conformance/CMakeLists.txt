# One suite for every backend. It runs on the device that ACCEL_DEVICE names and needs no file
# beside it. ACCEL_TEST_SMALL=1 chooses small sizes, for runs under a slow checker.
include(devices.cmake)

add_library(conformance_kernels STATIC)
target_link_libraries(conformance_kernels PUBLIC accel::core)
find_package(Eigen3 CONFIG QUIET)
find_path(ACCEL_GLM_INCLUDE_DIR glm/mat4x4.hpp)
if(Eigen3_FOUND AND ACCEL_GLM_INCLUDE_DIR)
    target_link_libraries(conformance_kernels PUBLIC Eigen3::Eigen)
    target_include_directories(conformance_kernels SYSTEM PUBLIC "${ACCEL_GLM_INCLUDE_DIR}")
    target_compile_definitions(conformance_kernels PUBLIC CONFORMANCE_EIGEN_AND_GLM)
endif()
accel_add_kernels(conformance_kernels
    kernels/containers.hpp
    kernels/heap.hpp
    kernels/math.hpp
    kernels/plain.hpp
    kernels/statics.hpp
    kernels/services.hpp)

# It holds the test runner.
add_library(conformance_support OBJECT process.cpp support.cpp)
target_link_libraries(conformance_support PUBLIC
    accel::core accel_internal doctest::doctest ${CMAKE_DL_LIBS})
target_compile_definitions(conformance_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(conformance_support PRIVATE -O0)

add_executable(conformance
    argument_test.cpp
    borrow_test.cpp
    complex_test.cpp
    container_test.cpp
    device_test.cpp
    error_rule_test.cpp
    error_thread_test.cpp
    exhaustion_test.cpp
    failure_test.cpp
    fork_test.cpp
    half_test.cpp
    handle_test.cpp
    heap_test.cpp
    kernel_test.cpp
    loading_test.cpp
    math_test.cpp
    memory_test.cpp
    module_test.cpp
    order_test.cpp
    print_test.cpp
    process_test.cpp
    recording_test.cpp
    retention_test.cpp
    scaling_test.cpp
    signal_test.cpp
    statics_test.cpp
    stream_test.cpp
    vendor.cpp)
target_link_libraries(conformance PRIVATE conformance_kernels conformance_support accel::algorithms)
# The kernels are optimised. Optimising the checks would take longer than it saves.
target_compile_options(conformance PRIVATE -O0)
include(foreign.cmake)
accel_unify(conformance)

accel_test_on_devices(conformance cpu cpu_wave64 cuda_standin hip5_standin hip6_standin
    gfx1100_emulated gfx942_emulated gfx1201_emulated cuda hip)

add_subdirectory(cpu)
add_subdirectory(hardware)
add_subdirectory(../compile_errors ../compile_errors)
add_subdirectory(../stress ../stress)
add_subdirectory(../model ../model)
add_subdirectory(../differential ../differential)
