add_library(accel_core
    src/api/buffer.cpp
    src/api/device.cpp
    src/api/graph.cpp
    src/api/handles.cpp
    src/api/launch.cpp
    src/api/module.cpp
    src/api/profile.cpp
    src/api/stream.cpp
    src/api/texture.cpp
    src/api/view_nd.cpp
    src/base/errors.cpp
    src/base/gate.cpp
    src/base/process.cpp
    src/base/result.cpp
    src/base/serial_worker.cpp
    src/base/thread_pool.cpp
    src/base/threads.cpp
    src/code/embedded.cpp
    src/code/foreign.cpp
    src/code/kernel.cpp
    src/code/listed.cpp
    src/code/listing.cpp
    src/code/program.cpp
    src/code/stack_limit.cpp
    src/code/variants.cpp
    src/device/device_name.cpp
    src/device/device_state.cpp
    src/device/registry.cpp
    src/memory/allocation.cpp
    src/memory/claims.cpp
    src/memory/copy.cpp
    src/memory/fill.cpp
    src/memory/pool.cpp
    src/memory/staging.cpp
    src/order/failures.cpp
    src/order/lineage.cpp
    src/order/timeline.cpp
    src/order/timelines.cpp
    src/order/usage.cpp
    src/queue/callback.cpp
    src/queue/event.cpp
    src/queue/graph.cpp
    src/queue/launch.cpp
    src/queue/queue.cpp
    src/queue/queues.cpp
    src/queue/transfer.cpp
    src/queue/user_capture.cpp
    src/services/faults.cpp
    src/services/heaps.cpp
    src/services/host_calls.cpp
    src/services/host_code.cpp
    src/services/print/decoder.cpp
    src/services/print/printf.cpp
    src/services/print/reader.cpp
    src/services/print/renderer.cpp
    src/services/print/sink.cpp
    src/services/services.cpp)
add_library(accel::core ALIAS accel_core)
# Raise SOVERSION in each release whose headers call the library differently. A program that was
# linked before then keeps its own release's file, beside the new one.
set_target_properties(accel_core PROPERTIES EXPORT_NAME core SOVERSION 1)

target_compile_features(accel_core PUBLIC cxx_std_20)
# Without this, g++ inlines none of the library's own functions in position-independent code.
target_compile_options(accel_core PRIVATE -fno-semantic-interposition)
target_include_directories(accel_core PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${ACCEL_DEVICE_LIB_INCLUDE_DIR}>"
    "$<BUILD_INTERFACE:${ACCEL_FORMAT_INCLUDE_DIR}>")
target_link_libraries(accel_core
    PUBLIC Boost::headers
    PRIVATE $<BUILD_INTERFACE:accel_internal> Threads::Threads ${CMAKE_DL_LIBS})
if(ACCEL_HAS_CPU)
    include("${PROJECT_SOURCE_DIR}/cmake/BoostContext.cmake")
    target_link_libraries(accel_core PRIVATE accel::boost_context)
endif()

add_subdirectory(src/code/image)
