target_sources(accel_core PRIVATE backends.cpp)
target_compile_definitions(accel_core PRIVATE
    ACCEL_HAS_CUDA=$<BOOL:${ACCEL_HAS_CUDA}>
    ACCEL_HAS_HIP=$<BOOL:${ACCEL_HAS_HIP}>
    ACCEL_HAS_CPU=$<BOOL:${ACCEL_HAS_CPU}>)
foreach(backend IN LISTS ACCEL_BACKENDS)
    add_subdirectory(${backend})
endforeach()
