# The device library is headers, and sources that accel_add_kernels compiles for each target.
set(ACCEL_DEVICE_LIB_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/include" CACHE INTERNAL "")
set(ACCEL_DEVICE_LIB_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/src" CACHE INTERNAL "")
include("${PROJECT_SOURCE_DIR}/cmake/kernels/AddKernels.cmake")

accel_add_cpu_runtime()
target_compile_options(accel_cpu_runtime PRIVATE
    $<TARGET_PROPERTY:accel_internal,INTERFACE_COMPILE_OPTIONS>)

# accel::cuda_headers has the vendors' header names, each of which leads to <accel/cuda.hpp>. They
# are a target of their own because they hide the real ones.
set(ACCEL_CUDA_HEADERS_DIR "${CMAKE_CURRENT_BINARY_DIR}/cuda-headers" CACHE INTERNAL "")
foreach(header
        cooperative_groups.h cooperative_groups/reduce.h cooperative_groups/scan.h cuda.h cuda_bf16.h
        cuda_fp16.h cuda_runtime.h cuda_runtime_api.h device_functions.h device_launch_parameters.h
        math_constants.h vector_functions.h vector_types.h hip/hip_bf16.h
        hip/hip_cooperative_groups.h hip/hip_fp16.h hip/hip_runtime.h)
    file(CONFIGURE OUTPUT "${ACCEL_CUDA_HEADERS_DIR}/${header}" CONTENT "#include <accel/cuda.hpp>\n")
endforeach()
add_library(accel_cuda_headers INTERFACE)
add_library(accel::cuda_headers ALIAS accel_cuda_headers)
set_target_properties(accel_cuda_headers PROPERTIES EXPORT_NAME cuda_headers)
target_include_directories(accel_cuda_headers INTERFACE "$<BUILD_INTERFACE:${ACCEL_CUDA_HEADERS_DIR}>")
target_link_libraries(accel_cuda_headers INTERFACE accel::core)
