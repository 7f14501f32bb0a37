# Tests of accel-cc: its passes on IR, and what kernels compute. ../build has those of its errors.
include(../conformance/devices.cmake)

foreach(library blur sharpen)
    add_library(language_${library} STATIC language/${library}/${library}.cpp)
    target_link_libraries(language_${library} PRIVATE accel::core)
    target_compile_options(language_${library} PRIVATE -O0)
    accel_add_kernels(language_${library} language/${library}/src/kernels.hpp)
endforeach()

add_executable(language_test
    language/elsewhere.cpp language/further.cpp language/language_test.cpp)
target_link_libraries(language_test PRIVATE
    language_blur language_sharpen accel::core accel_internal accel_doctest_main)
set_source_files_properties(language/language_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
accel_architectures(architectures)
target_compile_definitions(language_test PRIVATE LANGUAGE_HAS_GPU_CODE=$<BOOL:${architectures}>)
accel_add_kernels(language_test language/kernels.hpp)
set(ACCEL_GPU_FLAGS "${ACCEL_GPU_FLAGS} -ffast-math")
accel_add_kernels(language_test language/fast_math.hpp)
accel_test_on_devices(language_test cpu cuda_standin gfx1100_emulated gfx942_emulated cuda hip)

find_program(filecheck FileCheck HINTS "${ACCEL_LLVM_DIR}" NO_CACHE)
file(GLOB files CONFIGURE_DEPENDS ir/*.ll)
foreach(file IN LISTS files)
    cmake_path(GET file STEM pass)
    if(architectures AND filecheck)
        add_test(NAME compiler.${pass} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_ir_test.sh"
            "${ACCEL_CC_PROGRAM}" "${filecheck}" "${file}")
    else()
        add_test(NAME compiler.${pass}
            COMMAND sh -c "echo \"skipped: it needs a GPU backend and LLVM's FileCheck\" && exit 77")
        set_tests_properties(compiler.${pass} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endforeach()
