option(ACCEL_FUZZ "Build the libFuzzer targets (needs clang as the C++ compiler)" OFF)
if(NOT ACCEL_FUZZ)
    return()
endif()
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "ACCEL_FUZZ needs libFuzzer. Configure a new build folder with "
                        "-DCMAKE_CXX_COMPILER=clang++-19, and install libclang-rt-19-dev.")
endif()
set(ACCEL_FUZZ_SECONDS 5 CACHE STRING "How long each fuzz test runs")

# The fuzzers compile their own instrumented copy of the parsers, and nothing else of the library.
set(core "${PROJECT_SOURCE_DIR}/core/src")
add_library(accel_fuzz_base STATIC "${core}/base/errors.cpp" "${core}/base/result.cpp")
target_link_libraries(accel_fuzz_base PUBLIC accel_internal)
target_compile_options(accel_fuzz_base PUBLIC
    -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_definitions(accel_fuzz_base PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(accel_fuzz_base PUBLIC -fsanitize=fuzzer,address,undefined)

# accel_fuzz_test(<name> <fuzzer> <libFuzzer option>...)
function(accel_fuzz_test name fuzzer)
    add_test(NAME fuzz.${name}
        COMMAND ${fuzzer} -seed=1 -max_total_time=${ACCEL_FUZZ_SECONDS} -timeout=20
                -print_final_stats=1 -artifact_prefix=${name}- ${ARGN})
    math(EXPR timeout "${ACCEL_FUZZ_SECONDS} + 120")
    set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT ${timeout})
endfunction()

file(GLOB image_sources CONFIGURE_DEPENDS "${core}/code/image/*.cpp")
add_executable(accel_fuzz_image image_fuzzer.cpp ${image_sources})
target_include_directories(accel_fuzz_image SYSTEM PRIVATE
    "${ACCEL_MSGPACK_INCLUDE_DIR}" "${ACCEL_ZSTD_INCLUDE_DIR}" "${ACCEL_LZ4_INCLUDE_DIR}")
target_link_libraries(accel_fuzz_image PRIVATE accel_fuzz_base ${CMAKE_DL_LIBS})
add_dependencies(accel_fuzz_image accel_image_fixtures)
accel_unify(accel_fuzz_image)

# Without seeds of its format, a run would not get past the magic number.
function(accel_fuzz_images name kind)
    get_target_property(seeds accel_image_fixtures ${kind})
    if(seeds)
        list(JOIN seeds "," seeds)
        accel_fuzz_test(${name} accel_fuzz_image "-seed_inputs=${seeds}" ${ARGN})
    else()
        add_test(NAME fuzz.${name}
            COMMAND sh -c "echo 'skipped: no compiler here builds the seeds' && exit 77")
        set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz SKIP_RETURN_CODE 77)
    endif()
endfunction()

if(NOT TARGET accel_image_fixtures)
    message(FATAL_ERROR "tests/image builds the seeds, so it must be added before tests/fuzz.")
endif()
accel_fuzz_images(images BINARIES)
accel_fuzz_images(bundles BUNDLES)
accel_fuzz_images(hosts HOSTS)
accel_fuzz_images(ptx PTX -max_len=4096 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/ptx.dict")

add_executable(accel_fuzz_print print_fuzzer.cpp "${core}/services/faults.cpp"
    "${core}/services/print/decoder.cpp" "${core}/services/print/printf.cpp"
    "${core}/services/print/renderer.cpp")
target_link_libraries(accel_fuzz_print PRIVATE accel_fuzz_base)
accel_unify(accel_fuzz_print)
accel_fuzz_test(print accel_fuzz_print -max_len=4200 -len_control=20
    "-dict=${CMAKE_CURRENT_SOURCE_DIR}/print.dict")

add_executable(accel_fuzz_device_name device_name_fuzzer.cpp
    "${core}/device/device_name.cpp")
target_link_libraries(accel_fuzz_device_name PRIVATE accel_fuzz_base)
accel_fuzz_test(device_name accel_fuzz_device_name -max_len=128
    "-dict=${CMAKE_CURRENT_SOURCE_DIR}/device_name.dict")
