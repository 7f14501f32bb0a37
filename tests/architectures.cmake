# Narrows the architectures to those of the tests: one for each kind of code, which is NVIDIA's, and
# AMD's with waves of 32 and of 64. An NVIDIA GPU runs the PTX of any earlier architecture.
set(ACCEL_TEST_CUDA_ARCHITECTURES sm_80 CACHE STRING "ACCEL_CUDA_ARCHITECTURES for the tests")
set(ACCEL_TEST_HIP_ARCHITECTURES "gfx1100;gfx942" CACHE STRING
    "ACCEL_HIP_ARCHITECTURES for the tests")
set(ACCEL_CUDA_ARCHITECTURES "${ACCEL_TEST_CUDA_ARCHITECTURES}")
set(ACCEL_HIP_ARCHITECTURES "${ACCEL_TEST_HIP_ARCHITECTURES}")
