# For CMAKE_PROJECT_accel_INCLUDE. Optimising the instrumented library takes longer than it saves in
# the tests.
cmake_language(DEFER CALL target_compile_options accel_core PRIVATE -O0)
