# accel_add_kernels builds accel-cc from these sources, here and in a project that uses the package:
# see cmake/kernels/Compiler.cmake.
set(ACCEL_COMPILER_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}" CACHE INTERNAL "")
