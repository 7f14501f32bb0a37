# The emulator runs three architectures. This looks at the stacks of all the default ones.
set_property(DIRECTORY PROPERTY LABELS slow)
find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(NOT ACCEL_HAS_HIP OR NOT Python3_FOUND)
    add_test(NAME stacks
        COMMAND "${CMAKE_COMMAND}" -E echo "skipped: it needs the HIP backend and Python 3.11")
    set_tests_properties(stacks PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
    return()
endif()

add_executable(size_stacks size_stacks.cpp)
target_link_libraries(size_stacks PRIVATE accel::core accel_internal)

set(ACCEL_CUDA_ARCHITECTURES "")
set(ACCEL_HIP_ARCHITECTURES ${ACCEL_DEFAULT_HIP_ARCHITECTURES})
foreach(version 4 5)
    set(ACCEL_HIP_CODE_OBJECT ${version})
    add_library(stack_kernels_${version} STATIC)
    target_link_libraries(stack_kernels_${version} PRIVATE accel::core)
    accel_add_kernels(stack_kernels_${version} kernels.hpp)
endforeach()
if(ACCEL_QUICK_BUILD)
    set_target_properties(size_stacks stack_kernels_4 stack_kernels_5 PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_test(NAME stacks COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/stacks_test.py
    $<TARGET_FILE:size_stacks> ${ACCEL_LLVM_DIR} ${CMAKE_CURRENT_BINARY_DIR}
    ${ACCEL_HIP_ARCHITECTURES})
