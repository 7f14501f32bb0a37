add_library(stress_kernels STATIC)
target_link_libraries(stress_kernels PUBLIC accel::core)
accel_add_kernels(stress_kernels kernels.hpp)

foreach(program stress illegal_address)
    add_executable(${program} ${program}.cpp)
    target_link_libraries(${program} PRIVATE stress_kernels accel_internal)
    target_compile_options(${program} PRIVATE -O0)
endforeach()

accel_test_on_devices(stress cpu cuda_standin hip6_standin cuda hip)
accel_test_on_devices(illegal_address cuda hip)
