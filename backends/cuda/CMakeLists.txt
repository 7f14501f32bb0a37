include(../common/common.cmake)
target_sources(accel_core PRIVATE cuda_api.cpp cuda_driver.cpp cuda_jit.cpp cuda_platform.cpp cuda_textures.cpp)
target_include_directories(accel_core SYSTEM PRIVATE ${ACCEL_CUDA_INCLUDE_DIR})
