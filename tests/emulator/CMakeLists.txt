# An AMD GPU and its kernel driver, as a library to preload under AMD's real runtime. docs/amd.md
# describes it, and the script `emulate` that is written here runs a program on it.
find_package(Threads REQUIRED)
include(topology.cmake)

add_library(accel_emulator MODULE
    driver/compute_queue.cpp
    driver/copy_queue.cpp
    driver/events.cpp
    driver/interposers.cpp
    driver/kernel_driver.cpp
    driver/launch.cpp
    driver/memory.cpp
    driver/model.cpp
    driver/queue.cpp
    engine/control.cpp
    engine/dispatch.cpp
    engine/floats.cpp
    engine/formula.cpp
    engine/integers.cpp
    engine/lanes.cpp
    engine/matrices.cpp
    engine/memory.cpp
    engine/translator.cpp
    engine/wave.cpp)
target_link_libraries(accel_emulator PRIVATE accel_internal Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(accel_emulator PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# The kernel's header includes this one, which not every distribution has, only for its integers.
file(CONFIGURE OUTPUT include/drm/drm.h CONTENT "#include <linux/types.h>\n")
target_include_directories(accel_emulator SYSTEM PRIVATE
    ${CMAKE_CURRENT_BINARY_DIR}/include ${ACCEL_HSA_INCLUDE_DIR})
target_compile_definitions(accel_emulator PRIVATE
    ACCEL_EMULATOR_CLANG="${ACCEL_CLANG}"
    ACCEL_EMULATOR_GPU_ID=${gpu_id}
    ACCEL_EMULATOR_MEMORY=${video_memory}
    ACCEL_EMULATOR_TOPOLOGIES="${topologies}"
    ACCEL_EMULATOR_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/worker")
# The tests need the engine fast in every build type.
target_compile_options(accel_emulator PRIVATE -O3)
accel_unify(accel_emulator)
# Each file of the engine has its own table of handlers, and the interposers need their own flags.
file(GLOB separate RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} engine/*.cpp driver/interposers.cpp)
set_source_files_properties(${separate} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(READ emulate.sh.in script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS emulate.sh.in)
string(CONFIGURE "${script}" script @ONLY)
file(GENERATE OUTPUT ${ACCEL_EMULATE} CONTENT "${script}" FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

add_subdirectory(test)
