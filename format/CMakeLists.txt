# What kernels, backends and core must agree on. It is headers alone, and depends on nothing.
set(ACCEL_FORMAT_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/include" CACHE INTERNAL "")
