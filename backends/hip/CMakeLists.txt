include(../common/common.cmake)
target_sources(accel_core PRIVATE
    hip_api.cpp hip_callbacks.cpp hip_driver.cpp hip_no_gpu.cpp hip_platform.cpp hip_stacks.cpp)
target_include_directories(accel_core SYSTEM PRIVATE ${ACCEL_HIP_INCLUDE_DIR})
