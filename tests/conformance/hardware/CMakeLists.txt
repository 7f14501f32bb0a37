# The part of the suite for CUDA's dialect, math, textures, matrix tiles and grid barriers. It is a
# program of its own because a quick build has no time for it.
add_executable(hardware_test
    cooperative_test.cpp dialect_test.cpp global_test.cpp matrix_test.cpp numbers_test.cpp
    texture_test.cpp)
target_link_libraries(hardware_test PRIVATE conformance_support accel::cuda_headers)
target_compile_options(hardware_test PRIVATE -O1)
accel_add_kernels(hardware_test dialect.cuh kernels.hpp FAST_MATH fast_math.hpp)
# It has CUDA's macros.
set_source_files_properties(dialect_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
accel_unify(hardware_test)

accel_test_on_devices(hardware_test cpu cpu_wave64 cuda_standin hip5_standin hip6_standin
    gfx1100_emulated gfx942_emulated gfx1201_emulated cuda hip)
