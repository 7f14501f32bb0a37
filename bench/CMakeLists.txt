# accel-bench needs only the system's libraries at run time, so that it can be copied to a GPU's host.
add_executable(accel-bench allocations.cpp data.cpp main.cpp measure.cpp runner.cpp
    peer/loops.cpp peer/pocl.cpp rows/barriers.cpp rows/cpu.cpp rows/workloads.cpp)
target_link_libraries(accel-bench PRIVATE
    accel::core accel::algorithms accel_internal ${CMAKE_DL_LIBS})
accel_add_kernels(accel-bench plain_kernels.hpp workload_kernels.hpp)
# g++ does not know the workloads' `#pragma unroll`, and before release 13 no pragma can silence it.
target_compile_options(accel-bench PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-unknown-pragmas>)

# Only the headers are needed here: peer/pocl.cpp loads the library when a row asks for it.
find_path(opencl_headers CL/cl.h NO_CACHE)
if(opencl_headers)
    target_include_directories(accel-bench SYSTEM PRIVATE "${opencl_headers}")
    set_source_files_properties(peer/pocl.cpp PROPERTIES COMPILE_DEFINITIONS BENCH_HAS_OPENCL=1)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND ACCEL_HAS_CPU)
    set_source_files_properties(rows/cpu.cpp PROPERTIES COMPILE_FLAGS "${OpenMP_CXX_FLAGS}")
    find_library(static_gomp libgomp.a NO_CACHE HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    if(static_gomp AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        target_link_libraries(accel-bench PRIVATE "${static_gomp}" ${CMAKE_DL_LIBS})
    else()
        target_link_libraries(accel-bench PRIVATE ${OpenMP_CXX_LIBRARIES})
    endif()
endif()

# Any further arguments are nvcc's.
function(add_cuda_peer name source)
    accel_architectures(targets)
    list(FILTER targets INCLUDE REGEX "^sm_")
    list(TRANSFORM targets REPLACE "sm_(.*)" "-gencode=arch=compute_\\1,code=[sm_\\1,compute_\\1]")
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/peer/${source}.cu")
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu.o")
    add_custom_command(OUTPUT "${object}"
        COMMAND "${ACCEL_NVCC}" -std=c++20 -O3 --extended-lambda ${targets} -Xcompiler -fPIC ${ARGN}
            -MD -MF "${object}.d" -c "${source}" -o "${object}"
        DEPENDS "${source}"
        DEPFILE "${object}.d"
        COMMENT "Building CUDA peer ${name}.cu"
        VERBATIM)
    target_sources(accel-bench PRIVATE "${object}")
endfunction()

if(ACCEL_HAS_CUDA AND ACCEL_NVCC)
    find_library(static_cudart cudart_static NO_CACHE
        HINTS "${ACCEL_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
    find_file(cub_transform cub/device/device_transform.cuh NO_CACHE
        HINTS "${ACCEL_CUDA_INCLUDE_DIR}" PATH_SUFFIXES cccl)
endif()
if(static_cudart AND cub_transform)
    foreach(name cub hardware peer services sorting thrust)
        add_cuda_peer(${name} ${name})
    endforeach()
    add_cuda_peer(workloads workloads -DBENCH_ENTRY=cuda_kernels)
    add_cuda_peer(fast_workloads workloads -DBENCH_ENTRY=fast_cuda_kernels --use_fast_math)
    target_sources(accel-bench PRIVATE
        rows/bandwidth.cpp rows/calls.cpp rows/hardware.cpp rows/heap.cpp rows/ported.cpp
        rows/print.cpp rows/process.cpp)
    # It has CUDA's macros, and code that mixes int, unsigned and float as CUDA code does.
    set_source_files_properties(rows/ported.cpp PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-Wno-conversion;-Wno-sign-conversion")
    accel_add_kernels(accel-bench service_kernels.hpp)
    # These only ever run beside a CUDA peer.
    set(ACCEL_HIP_ARCHITECTURES "")
    set(ACCEL_DETAIL_NO_CPU_VARIANTS ON)
    accel_add_sources(accel-bench rows/lambdas.cpp rows/sorting.cpp)
    accel_add_kernels(accel-bench ../examples/gemm/gemm.hpp hardware_kernels.hpp ported_kernels.hpp
        FAST_MATH fast_kernels.hpp)
    target_compile_definitions(accel-bench PRIVATE BENCH_HAS_CUDA=1)
    target_link_libraries(accel-bench PRIVATE "${static_cudart}" Threads::Threads rt)
else()
    message(STATUS "accel: the benchmark has no GPU rows: they need nvcc from CUDA 12.9 or later")
endif()
set_source_files_properties(allocations.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
accel_unify(accel-bench)

if(ACCEL_BUILD_TESTS)
    add_test(NAME bench.json COMMAND accel-bench --json --size 1048576 cpu_add)
    set_tests_properties(bench.json PROPERTIES SKIP_RETURN_CODE 77 PASS_REGULAR_EXPRESSION
        [["name": "cpu_add", "accel": [0-9.]+, "peer": [0-9.]+, "unit": "GB/s", "speedup": [0-9.]+]])
    add_test(NAME bench.unknown_row COMMAND accel-bench nonsense)
    set_tests_properties(bench.unknown_row PROPERTIES PASS_REGULAR_EXPRESSION "no row nonsense")
    if(ACCEL_HAS_CPU)
        # The mean is printed only if every workload agreed with its loop.
        add_test(NAME bench.cpu_workloads COMMAND accel-bench --json --once cpu_workload)
        set_tests_properties(bench.cpu_workloads PROPERTIES PASS_REGULAR_EXPRESSION
            [["name": "cpu_workload/mean", "speedup": [0-9.]+]])
    endif()
endif()
