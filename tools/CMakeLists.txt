find_path(ACCEL_CLI11_INCLUDE_DIR CLI/CLI.hpp)
mark_as_advanced(ACCEL_CLI11_INCLUDE_DIR)
if(NOT ACCEL_CLI11_INCLUDE_DIR)
    message(FATAL_ERROR "The accel tool needs CLI11. Install it (on Debian and Ubuntu: "
                        "libcli11-dev), or set ACCEL_CLI11_INCLUDE_DIR to the folder that holds it.")
endif()

# The quick tests run the self-test on the CPU and on a stand-in for NVIDIA's driver.
if(ACCEL_QUICK_BUILD AND ACCEL_HIP_ARCHITECTURES MATCHES "gfx1100")
    set(ACCEL_HIP_ARCHITECTURES gfx1100)
endif()
add_library(accel_selftest_kernels STATIC)
target_link_libraries(accel_selftest_kernels PUBLIC accel::core)
accel_add_kernels(accel_selftest_kernels selftest/plain_kernels.hpp selftest/service_kernels.hpp)

add_executable(accel_tool devices.cpp inspect.cpp kernel_files.cpp main.cpp text.cpp
    selftest/child.cpp selftest/selftest.cpp selftest/steps.cpp)
target_compile_definitions(accel_tool PRIVATE ACCEL_TOOL_VERSION="${PROJECT_VERSION}")
set_target_properties(accel_tool PROPERTIES OUTPUT_NAME accel)
target_include_directories(accel_tool SYSTEM PRIVATE "${ACCEL_CLI11_INCLUDE_DIR}")
target_link_libraries(accel_tool PRIVATE accel_selftest_kernels accel_core accel_internal)
accel_unify(accel_tool)
