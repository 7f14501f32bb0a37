add_library(accel_core
    src/allocation.cpp
    src/copy.cpp
    src/device.cpp
    src/device_name.cpp
    src/device_state.cpp
    src/embedded.cpp
    src/errors.cpp
    src/event.cpp
    src/faults.cpp
    src/fill.cpp
    src/foreign_kernel.cpp
    src/function.cpp
    src/graph.cpp
    src/heap.cpp
    src/host_calls.cpp
    src/host_code.cpp
    src/launch.cpp
    src/loader.cpp
    src/module.cpp
    src/pool.cpp
    src/print/decoder.cpp
    src/print/printf.cpp
    src/print/reader.cpp
    src/print/renderer.cpp
    src/print/sink.cpp
    src/profile.cpp
    src/registry.cpp
    src/result.cpp
    src/services.cpp
    src/serving.cpp
    src/staging.cpp
    src/stream.cpp
    src/stream_state.cpp
    src/thread_pool.cpp
    src/timeline.cpp)
add_library(accel::core ALIAS accel_core)
set_target_properties(accel_core PROPERTIES
    EXPORT_NAME core
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

target_compile_features(accel_core PUBLIC cxx_std_20)
target_include_directories(accel_core PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${ACCEL_DEVICE_LIB_INCLUDE_DIR}>")
target_compile_definitions(accel_core PRIVATE
    ACCEL_HAS_CUDA=$<BOOL:${ACCEL_HAS_CUDA}>
    ACCEL_HAS_HIP=$<BOOL:${ACCEL_HAS_HIP}>
    ACCEL_HAS_CPU=$<BOOL:${ACCEL_HAS_CPU}>)
target_link_libraries(accel_core
    PUBLIC Boost::headers
    PRIVATE $<BUILD_INTERFACE:accel_internal> Threads::Threads ${CMAKE_DL_LIBS})
if(ACCEL_HAS_CPU)
    include("${PROJECT_SOURCE_DIR}/cmake/BoostContext.cmake")
    target_link_libraries(accel_core PRIVATE accel::boost_context)
endif()

add_subdirectory(src/image)
