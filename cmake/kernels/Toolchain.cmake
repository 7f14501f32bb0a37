# Finds what compiles kernels for a GPU. Every result is a cache variable that a user can set.
include_guard(GLOBAL)

set(ACCEL_CUDA_REMEDY "Install the CUDA toolkit (on Debian and Ubuntu: nvidia-cuda-toolkit), or \
set CUDA_HOME to its folder." CACHE INTERNAL "")
set(ACCEL_HIP_REMEDY "Install HIP and the ROCm device libraries (on Debian and Ubuntu: \
libamdhip64-dev and rocm-device-libs), or set ROCM_PATH to their folder." CACHE INTERNAL "")

function(accel_find_cuda)
    set(roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
    find_program(nvcc_on_path nvcc NO_CACHE)
    if(nvcc_on_path)
        file(REAL_PATH "${nvcc_on_path}" nvcc_on_path)
        cmake_path(GET nvcc_on_path PARENT_PATH bin)
        list(APPEND roots "${bin}/..")
    endif()
    list(APPEND roots /usr/local/cuda /opt/cuda)
    find_path(ACCEL_CUDA_INCLUDE_DIR cuda.h HINTS ${roots} PATH_SUFFIXES include)

    # NVIDIA's Python wheels put the compiler's files in a folder next to the headers'.
    list(PREPEND roots "${ACCEL_CUDA_INCLUDE_DIR}/.." "${ACCEL_CUDA_INCLUDE_DIR}/../../cuda_nvcc")
    find_file(ACCEL_LIBDEVICE libdevice.10.bc
        HINTS ${roots} "${ACCEL_CUDA_INCLUDE_DIR}" PATHS /usr/lib/cuda /usr/lib/nvidia-cuda-toolkit
        PATH_SUFFIXES nvvm/libdevice libdevice)
    find_program(ACCEL_PTXAS ptxas HINTS ${roots} PATH_SUFFIXES bin)
    mark_as_advanced(ACCEL_CUDA_INCLUDE_DIR ACCEL_LIBDEVICE ACCEL_PTXAS)
endfunction()

function(accel_find_hip)
    set(roots $ENV{ROCM_PATH} $ENV{HIP_PATH} /opt/rocm)
    find_path(ACCEL_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${roots} PATH_SUFFIXES include)
    file(GLOB beside_clang /usr/lib/llvm-*/lib/clang/*)
    find_file(ACCEL_OCML ocml.bc
        HINTS $ENV{ROCM_DEVICE_LIB_PATH} ${roots}
        PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" /usr/lib64 /usr ${beside_clang}
        PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode)
    mark_as_advanced(ACCEL_HIP_INCLUDE_DIR ACCEL_OCML)
endfunction()

# Sets ACCEL_CLANG, and ACCEL_LLVM_DIR to the folder with the tools of the same release.
function(accel_find_llvm)
    set(remedy "On Debian and Ubuntu, install clang-19, llvm-19 and lld-19. ACCEL_CLANG chooses \
another clang++, and -DACCEL_BACKEND=cpu needs none.")
    find_program(ACCEL_CLANG NAMES clang++-19 clang++-20 clang++-21 clang++-22 clang++
        DOC "The clang++ that compiles kernels for GPUs, release 19 or newer")
    if(ACCEL_CLANG AND ACCEL_CLANG STREQUAL ACCEL_CHECKED_CLANG)
        return()
    endif()
    find_program(clang NAMES "${ACCEL_CLANG}" NO_CACHE)
    if(NOT clang)
        message(FATAL_ERROR "accel compiles GPU kernels with clang 19 or newer, which was not "
                            "found. ${remedy}")
    endif()
    execute_process(COMMAND "${clang}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(NOT banner MATCHES "clang version ([0-9]+)" OR CMAKE_MATCH_1 LESS 19)
        string(REGEX MATCH "^[^\n]+" banner "${banner}")
        # The next run then searches again, and finds what the user has installed.
        unset(ACCEL_CLANG CACHE)
        message(FATAL_ERROR "accel compiles GPU kernels with clang 19 or newer, but ${clang} is "
                            "'${banner}'. ${remedy}")
    endif()
    set(release ${CMAKE_MATCH_1})

    execute_process(COMMAND "${clang}" -print-resource-dir
        OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(SET folder NORMALIZE "${resources}/../../../bin")
    foreach(tool llvm-link opt llc llvm-cxxfilt ld.lld)
        if(NOT EXISTS "${folder}/${tool}" AND (ACCEL_HAS_HIP OR NOT tool STREQUAL "ld.lld"))
            message(FATAL_ERROR "accel needs ${folder}/${tool}, to go with ${clang}. On Debian and "
                                "Ubuntu, install llvm-${release} and lld-${release}.")
        endif()
    endforeach()
    set(ACCEL_CLANG "${clang}" CACHE FILEPATH "The clang++ that compiles kernels for GPUs" FORCE)
    set(ACCEL_CHECKED_CLANG "${clang}" CACHE INTERNAL "")
    set(ACCEL_LLVM_DIR "${folder}" CACHE INTERNAL "")
endfunction()
