# Runs amdgcn machine code without an AMD GPU. The client library starts the Python program in
# worker/, which decodes instructions with tinygrad and runs them in the library built from engine/.
find_package(Python3 3.11 COMPONENTS Interpreter)
find_package(Threads REQUIRED)

add_library(accel_emulator_engine MODULE
    engine/control.cpp
    engine/dispatch.cpp
    engine/floats.cpp
    engine/integers.cpp
    engine/lanes.cpp
    engine/memory.cpp
    engine/wave.cpp)
target_link_libraries(accel_emulator_engine PRIVATE accel_internal)
set_target_properties(accel_emulator_engine PROPERTIES CXX_VISIBILITY_PRESET hidden)
# Python cannot load a sanitized library, and the tests need this one fast in every build type.
target_compile_options(accel_emulator_engine PRIVATE -O3 -fno-sanitize=all)
target_link_options(accel_emulator_engine PRIVATE -fno-sanitize=all)

# Whatever links this supplies core's result.cpp and errors.cpp.
add_library(accel_emulator STATIC arena.cpp emulator.cpp worker_process.cpp)
set_target_properties(accel_emulator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(accel_emulator PUBLIC .)
target_link_libraries(accel_emulator PUBLIC accel_internal)
target_compile_definitions(accel_emulator PRIVATE
    ACCEL_EMULATOR_CLANG="${ACCEL_CLANG}"
    ACCEL_EMULATOR_ENGINE="$<TARGET_FILE:accel_emulator_engine>"
    ACCEL_EMULATOR_PYTHON="$<$<BOOL:${Python3_FOUND}>:${Python3_EXECUTABLE}>"
    ACCEL_EMULATOR_WORKER="${CMAKE_CURRENT_SOURCE_DIR}/worker")
accel_unify(accel_emulator)

add_subdirectory(test)
