# `model [SEED [THREADS [STEPS]]]` runs random operations from several threads on the device that
# ACCEL_DEVICE names. main.cpp says what it checks.
add_library(model_kernels STATIC)
target_link_libraries(model_kernels PUBLIC accel::core)
accel_add_kernels(model_kernels kernels.hpp)

add_executable(model
    failures.cpp
    ledger.cpp
    main.cpp
    ordered.cpp
    racing.cpp
    streams.cpp
    worker.cpp
    world.cpp)
target_link_libraries(model PRIVATE model_kernels accel_internal)
target_compile_options(model PRIVATE -O0)
accel_unify(model)

accel_test_on_devices(model cpu cuda_standin hip5_standin hip6_standin gfx1100_emulated cuda hip)
