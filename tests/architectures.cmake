# Narrows the architectures to those of the tests: one for each kind of code, which is NVIDIA's, and
# AMD's with waves of 32 and of 64. An NVIDIA GPU runs the PTX of any earlier architecture.
set(ACCEL_TEST_CUDA_ARCHITECTURES sm_80 CACHE STRING "ACCEL_CUDA_ARCHITECTURES for the tests")
set(ACCEL_TEST_HIP_ARCHITECTURES "gfx1100;gfx942" CACHE STRING
    "ACCEL_HIP_ARCHITECTURES for the tests")
set(ACCEL_CUDA_ARCHITECTURES "${ACCEL_TEST_CUDA_ARCHITECTURES}")
set(ACCEL_HIP_ARCHITECTURES "${ACCEL_TEST_HIP_ARCHITECTURES}")

# With neither an AMD GPU nor the emulator, only the stand-in drivers load a quick build's AMD code.
if(ACCEL_QUICK_BUILD AND "gfx1100" IN_LIST ACCEL_HIP_ARCHITECTURES AND NOT EXISTS /dev/kfd
        AND "$ENV{ACCEL_AMD_EMULATOR}" STREQUAL "")
    set(ACCEL_HIP_ARCHITECTURES gfx1100)
endif()
