# Each target is a processor and a code object version.
set(images)
foreach(target gfx1100-v4 gfx1100-v5 gfx1201-v5 gfx942-v5)
    string(REGEX MATCH "(.+)-v(.+)" match ${target})
    add_custom_command(OUTPUT ${target}.co
        COMMAND ${ACCEL_CLANG} -x hip -std=c++20 -O3 -nogpuinc -nogpulib --cuda-device-only
            --no-gpu-bundle-output --offload-arch=${CMAKE_MATCH_1}
            -mcode-object-version=${CMAKE_MATCH_2}
            ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${target}.co
        DEPENDS kernels.hip arithmetic.hpp
        VERBATIM)
    list(APPEND images ${target}.co)
endforeach()

add_executable(emulator_test emulator_test.cpp ${images}
    ${PROJECT_SOURCE_DIR}/core/src/base/errors.cpp
    ${PROJECT_SOURCE_DIR}/core/src/base/result.cpp)
target_link_libraries(emulator_test PRIVATE accel_emulator doctest::doctest Threads::Threads)
target_compile_definitions(emulator_test PRIVATE IMAGE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(emulator_test PRIVATE -O0)
add_test(NAME emulator COMMAND emulator_test)
set_tests_properties(emulator PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
