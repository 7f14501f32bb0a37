find_path(ACCEL_CLI11_INCLUDE_DIR CLI/CLI.hpp)
mark_as_advanced(ACCEL_CLI11_INCLUDE_DIR)
if(NOT ACCEL_CLI11_INCLUDE_DIR)
    message(FATAL_ERROR "The accel tool needs CLI11. Install it (on Debian and Ubuntu: "
                        "libcli11-dev), or set ACCEL_CLI11_INCLUDE_DIR to the folder that holds it.")
endif()

add_executable(accel_tool devices.cpp inspect.cpp kernel_files.cpp main.cpp text.cpp)
set_target_properties(accel_tool PROPERTIES OUTPUT_NAME accel)
target_include_directories(accel_tool SYSTEM PRIVATE "${ACCEL_CLI11_INCLUDE_DIR}")
target_link_libraries(accel_tool PRIVATE accel_core accel_internal)
accel_unify(accel_tool)
