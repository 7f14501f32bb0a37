# Turns ACCEL_BACKEND into the list ACCEL_BACKENDS and the booleans ACCEL_HAS_<BACKEND>.
include("${CMAKE_CURRENT_LIST_DIR}/kernels/Toolchain.cmake")

set(ACCEL_BACKEND auto CACHE STRING
    "cuda, hip, cpu, a list of them, or auto: the CPU and every SDK found")

string(TOLOWER "${ACCEL_BACKEND}" wanted)
string(REPLACE "," ";" wanted "${wanted}")
if(NOT wanted MATCHES "^(auto|(cuda|hip|cpu)(;(cuda|hip|cpu))*)$")
    message(FATAL_ERROR "ACCEL_BACKEND is '${ACCEL_BACKEND}'. It takes cuda, hip, cpu, a list of "
                        "them such as \"cuda;cpu\", or auto.")
endif()

# Each sets `missing` to what the user has to do, unless the SDK is complete.
function(accel_find_cuda_sdk)
    accel_find_cuda()
    if(NOT EXISTS "${ACCEL_CUDA_INCLUDE_DIR}/cuda.h")
        set(missing "cuda.h was not found. ${ACCEL_CUDA_REMEDY}" PARENT_SCOPE)
    elseif(NOT ACCEL_LIBDEVICE)
        set(missing "libdevice.10.bc was not found. ${ACCEL_CUDA_REMEDY}" PARENT_SCOPE)
    endif()
endfunction()

function(accel_find_hip_sdk)
    accel_find_hip()
    if(NOT EXISTS "${ACCEL_HIP_INCLUDE_DIR}/hip/hip_runtime_api.h")
        set(missing "hip/hip_runtime_api.h was not found. ${ACCEL_HIP_REMEDY}" PARENT_SCOPE)
    elseif(NOT ACCEL_OCML)
        set(missing "ocml.bc was not found. ${ACCEL_HIP_REMEDY}" PARENT_SCOPE)
    endif()
endfunction()

set(ACCEL_BACKENDS)
foreach(backend cuda hip cpu)
    set(chosen OFF)
    if(wanted STREQUAL "auto" OR backend IN_LIST wanted)
        set(missing "")
        if(COMMAND accel_find_${backend}_sdk)
            cmake_language(CALL accel_find_${backend}_sdk)
            if(NOT missing)
                accel_search_llvm(${backend} missing)
            endif()
        endif()
        if(NOT missing)
            set(chosen ON)
            list(APPEND ACCEL_BACKENDS ${backend})
        elseif(wanted STREQUAL "auto")
            message(STATUS "accel: no ${backend} backend: ${missing}")
        else()
            message(FATAL_ERROR "ACCEL_BACKEND names ${backend}, but ${missing}")
        endif()
    endif()
    string(TOUPPER ${backend} upper)
    set(ACCEL_HAS_${upper} ${chosen} CACHE INTERNAL "Whether accel has this backend")
endforeach()

list(JOIN ACCEL_BACKENDS ", " names)
message(STATUS "accel: backends: ${names}")

if(ACCEL_HAS_CUDA AND (ACCEL_BUILD_TESTS OR ACCEL_BUILD_BENCHMARKS OR ACCEL_BUILD_EXAMPLES))
    # Only for code that compares accel with nvcc or loads nvcc's output.
    find_program(ACCEL_NVCC nvcc HINTS "${ACCEL_CUDA_INCLUDE_DIR}/../bin")
    mark_as_advanced(ACCEL_NVCC)
endif()
