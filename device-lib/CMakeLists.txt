# The device library is headers, and sources that accel_add_kernels compiles for each target.
set(ACCEL_DEVICE_LIB_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/include" CACHE INTERNAL "")
set(ACCEL_DEVICE_LIB_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/src" CACHE INTERNAL "")
include("${PROJECT_SOURCE_DIR}/cmake/kernels/AddKernels.cmake")

accel_add_cpu_runtime()
target_compile_options(accel_cpu_runtime PRIVATE
    $<TARGET_PROPERTY:accel_internal,INTERFACE_COMPILE_OPTIONS>)
