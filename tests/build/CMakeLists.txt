# Tests of the build itself: accel_add_kernels, the package and the settings.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(factor 2 3)
    add_library(build_plugin_${factor} SHARED plugin.cpp)
    target_compile_definitions(build_plugin_${factor} PRIVATE
        FACTOR=${factor} COMPUTE=times_${factor})
    target_link_libraries(build_plugin_${factor} PRIVATE accel::core accel_internal)
    accel_add_kernels(build_plugin_${factor} plugin.cpp)
endforeach()
# One library keeps its copy of accel to itself, and the other shares the program's.
target_link_options(build_plugin_3 PRIVATE LINKER:--exclude-libs,ALL)

add_library(build_exported SHARED)
accel_add_kernels(build_exported exported.hpp)

add_executable(build_linking_test linking_test.cpp)
target_link_libraries(build_linking_test PRIVATE
    accel::core accel_internal accel_doctest_main build_exported build_plugin_2 build_plugin_3)
accel_add_kernels(build_linking_test linking_test.cpp)
add_test(NAME build.linking COMMAND build_linking_test)

# Projects that the tests configure get this build's tools from these variables.
list(JOIN ACCEL_BACKENDS "," backends)
accel_architectures(architectures)
list(JOIN architectures "," architectures)
set(environment
    "ACCEL_ARCHITECTURES=${architectures}"
    "ACCEL_BACKENDS=${backends}"
    "ACCEL_BUILD=${PROJECT_BINARY_DIR}"
    "ACCEL_CC=${ACCEL_CC_PROGRAM}"
    "ACCEL_KERNELS=${CMAKE_CURRENT_BINARY_DIR}/build_linking_test.kernels"
    "ACCEL_LLVM_DIR=${ACCEL_LLVM_DIR}"
    "ACCEL_LLVM_RELEASE=${ACCEL_LLVM_RELEASE}"
    "ACCEL_PROGRAM=$<TARGET_FILE:build_linking_test>"
    "CMAKE_COMMAND=${CMAKE_COMMAND}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "CXX=${CMAKE_CXX_COMPILER}"
    "CXXFLAGS=${CMAKE_CXX_FLAGS}"
    PYTHONDONTWRITEBYTECODE=1)
list(APPEND environment "ACCEL_TOOL=$<$<TARGET_EXISTS:accel_tool>:$<TARGET_FILE:accel_tool>>")
list(APPEND environment "ACCEL_PYTHON=$<$<TARGET_EXISTS:accel_python>:${Python_EXECUTABLE}>")
if(ACCEL_HAS_CUDA)
    list(APPEND environment "CUDA_HOME=${ACCEL_CUDA_INCLUDE_DIR}/..")
endif()

function(add_build_test name script class)
    add_test(NAME build.${name}
        COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${class})
    set_tests_properties(build.${name} PROPERTIES
        ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1800 LABELS "${ARGN}")
endfunction()

add_build_test(binaries binary_test.py Binaries)
add_build_test(bad_settings source_test.py BadSettings)
add_build_test(scripts scripts_test.py Scripts)
add_build_test(toolchain toolchain_test.py Toolchain slow)
add_build_test(cuda_alone source_test.py CudaAlone slow)
add_build_test(hip_alone source_test.py HipAlone slow)
add_build_test(cpu_alone source_test.py CpuAlone slow)
if(ACCEL_INSTALL)
    add_build_test(installed package_test.py Installed slow)
    add_build_test(packed package_test.py Packed slow)
    add_build_test(python python_test.py "" slow)
    add_build_test(diagnostics diagnostics_test.py "" slow)
    add_build_test(cuda cuda_test.py "" slow)
    add_build_test(lambdas lambdas_test.py "" slow)
    add_build_test(compile_line compile_line_test.py "" slow)
    add_build_test(machine_code machine_code_test.py "" slow)
endif()
