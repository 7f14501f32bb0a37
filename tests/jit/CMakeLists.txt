add_executable(jit_test jit_test.cpp)
target_link_libraries(jit_test PRIVATE accel::jit conformance_support)
target_compile_options(jit_test PRIVATE -O0)
accel_test_on_devices(jit_test cpu gfx1100_emulated gfx942_emulated cuda hip)

# A test never touches the cache of the user who runs it.
get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT
    "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
