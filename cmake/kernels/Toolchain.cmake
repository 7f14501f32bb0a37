# Finds what compiles kernels for a GPU. Every result is a cache variable that a user can set.
include_guard(GLOBAL)

set(ACCEL_CUDA_REMEDY "Install the CUDA toolkit (on Debian and Ubuntu: nvidia-cuda-toolkit), or \
set CUDA_HOME to its folder." CACHE INTERNAL "")
set(ACCEL_HIP_REMEDY "Install HIP and the ROCm device libraries (on Debian and Ubuntu: \
libamdhip64-dev, and rocm-device-libs or rocm-device-libs-17), or set ROCM_PATH to their folder."
    CACHE INTERNAL "")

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

# Sets `problem` to why the program `name` cannot compile kernels, or to nothing. If it can, it
# becomes ACCEL_CLANG, and ACCEL_LLVM_DIR becomes the folder with the tools of the same release.
function(accel_try_clang name)
    set(problem "" PARENT_SCOPE)
    set(need "accel compiles GPU kernels with clang 19 or newer")
    set(remedy "On Debian and Ubuntu, install clang-19, llvm-19 and lld-19. ACCEL_CLANG chooses \
another clang++, and -DACCEL_BACKEND=cpu needs none.")
    find_program(accel_clang_path NAMES "${name}" NO_CACHE)
    set(clang "${accel_clang_path}")
    if(NOT clang)
        set(problem "${need}, which was not found. ${remedy}" PARENT_SCOPE)
        return()
    endif()
    execute_process(COMMAND "${clang}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(NOT banner MATCHES "clang version ([0-9]+)" OR CMAKE_MATCH_1 LESS 19)
        string(REGEX MATCH "^[^\n]+" banner "${banner}")
        set(problem "${need}, but ${clang} is '${banner}'. ${remedy}" PARENT_SCOPE)
        return()
    endif()
    set(release ${CMAKE_MATCH_1})

    execute_process(COMMAND "${clang}" -print-resource-dir
        OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(SET folder NORMALIZE "${resources}/../../../bin")
    foreach(tool llvm-link opt llc llvm-cxxfilt)
        if(NOT EXISTS "${folder}/${tool}")
            set(problem "accel needs ${folder}/${tool}, to go with ${clang}. On Debian and Ubuntu, \
install llvm-${release}." PARENT_SCOPE)
            return()
        endif()
    endforeach()
    set(ACCEL_CLANG "${clang}" CACHE FILEPATH
        "The clang++ that compiles kernels for GPUs, release 19 or newer" FORCE)
    set(ACCEL_CHECKED_CLANG "${clang}" CACHE INTERNAL "")
    set(ACCEL_LLVM_DIR "${folder}" CACHE INTERNAL "")
    set(ACCEL_LLVM_RELEASE ${release} CACHE INTERNAL "")
endfunction()

# Sets ACCEL_CLANG and ACCEL_LLVM_DIR. Sets `result` to what the user has to do before kernels can
# be compiled for `backend`, or to nothing. An ACCEL_CLANG that is given and unfit is an error.
function(accel_search_llvm backend result)
    set(problem "")
    if(NOT ACCEL_CLANG)
        # scripts/packages.sh installs one of the same releases.
        foreach(name clang++-19 clang++-20 clang++-21 clang++-22 clang++)
            set(earlier "${problem}")
            accel_try_clang(${name})
            if(NOT problem)
                break()
            elseif(earlier AND problem MATCHES "which was not found")
                set(problem "${earlier}")
            endif()
        endforeach()
    elseif(NOT ACCEL_CLANG STREQUAL ACCEL_CHECKED_CLANG OR NOT ACCEL_LLVM_RELEASE)
        accel_try_clang("${ACCEL_CLANG}")
        if(problem)
            # The next run then searches again, and finds what the user has installed.
            unset(ACCEL_CLANG CACHE)
            message(FATAL_ERROR "${problem}")
        endif()
    endif()
    if(NOT problem AND backend STREQUAL "hip" AND NOT EXISTS "${ACCEL_LLVM_DIR}/ld.lld")
        set(problem "accel needs ${ACCEL_LLVM_DIR}/ld.lld, to go with ${ACCEL_CLANG}. On Debian \
and Ubuntu, install lld-${ACCEL_LLVM_RELEASE}.")
    endif()
    set(${result} "${problem}" PARENT_SCOPE)
endfunction()

# Like accel_search_llvm, for a caller that cannot go on without the compiler.
function(accel_find_llvm backend)
    accel_search_llvm(${backend} problem)
    if(problem)
        message(FATAL_ERROR "${problem}")
    endif()
endfunction()
