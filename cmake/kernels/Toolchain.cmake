# Finds what compiles kernels for a GPU. Every result is a cache variable that a user can set.
include_guard(GLOBAL)

set(ACCEL_CUDA_REMEDY "Install the CUDA toolkit (on Debian and Ubuntu: nvidia-cuda-toolkit), or \
set CUDA_HOME to its folder." CACHE INTERNAL "")
set(ACCEL_HIP_REMEDY "Install HIP and the ROCm device libraries (on Debian and Ubuntu: \
libamdhip64-dev, and rocm-device-libs or rocm-device-libs-17), or set ROCM_PATH to their folder."
    CACHE INTERNAL "")

set(ACCEL_CC "" CACHE FILEPATH "An accel-cc of this release to use, where none is to be built")

function(accel_find_cuda)
    set(roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
    find_program(nvcc_on_path nvcc NO_CACHE)
    if(nvcc_on_path)
        file(REAL_PATH "${nvcc_on_path}" nvcc_on_path)
        cmake_path(GET nvcc_on_path PARENT_PATH bin)
        list(APPEND roots "${bin}/..")
    endif()
    list(APPEND roots /usr/local/cuda /opt/cuda)
    # When pip builds accel, the folder of its packages is in CMAKE_PREFIX_PATH.
    find_path(ACCEL_CUDA_INCLUDE_DIR cuda.h HINTS ${roots}
        PATH_SUFFIXES include nvidia/cuda_runtime/include)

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

# The release of LLVM that a built accel-cc uses, or 0 if it does not run on this machine.
function(accel_release_of_compiler program result)
    execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
    set(${result} 0 PARENT_SCOPE)
    if(banner MATCHES "^accel-cc, .*LLVM ([0-9]+)")
        set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
endfunction()

# Sets `problem` to why the program `name` cannot compile kernels, or to nothing. If it can, it sets
#   clang, release, folder    its path, its release, and the folder with that release's tools
#   resources                 the folder of its own headers and libraries
#   built_compiler            an accel-cc that reads its bitcode, or nothing if one has to be built
#   hip_problem               why it cannot compile them for AMD, or nothing
function(accel_try_clang name)
    set(problem "" PARENT_SCOPE)
    set(need "accel compiles GPU kernels with clang 19 or newer")
    set(remedy "On Debian and Ubuntu, install clang-19, llvm-19-dev and lld-19, or a later release \
of each. ACCEL_CLANG chooses another clang++, and -DACCEL_BACKEND=cpu needs none.")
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

    set(built_compiler "")
    foreach(program IN LISTS ACCEL_CC ACCEL_PACKAGE_CC)
        accel_release_of_compiler("${program}" its_release)
        if(its_release GREATER_EQUAL release)
            set(built_compiler "${program}")
            break()
        elseif(program STREQUAL ACCEL_CC)
            set(problem "ACCEL_CC is ${ACCEL_CC}, which is no accel-cc for LLVM ${release} or \
later, as ${clang} needs. Leave ACCEL_CC empty to build one." PARENT_SCOPE)
            return()
        endif()
    endforeach()
    set(needed "${folder}/llvm-link" llvm-${release})
    if(NOT built_compiler)
        execute_process(COMMAND "${folder}/llvm-config" --includedir
            OUTPUT_VARIABLE headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        list(PREPEND needed "${folder}/llvm-config" llvm-${release}-dev
            "${headers}/llvm/IR/Module.h" llvm-${release}-dev)
    endif()
    while(needed)
        list(POP_FRONT needed path package)
        if(NOT EXISTS "${path}")
            set(problem "accel needs ${path}, to go with ${clang}. On Debian and Ubuntu, install \
${package}." PARENT_SCOPE)
            return()
        endif()
    endwhile()

    set(hip_problem "")
    if(NOT EXISTS "${folder}/ld.lld")
        set(hip_problem "accel needs ${folder}/ld.lld, to go with ${clang}. On Debian and Ubuntu, \
install lld-${release}.")
    elseif(ACCEL_OCML)
        execute_process(COMMAND "${folder}/llvm-link" --disable-verify "${ACCEL_OCML}" -o /dev/null
            RESULT_VARIABLE failed ERROR_VARIABLE reason ERROR_STRIP_TRAILING_WHITESPACE)
        if(failed)
            set(hip_problem "LLVM ${release} cannot read ${ACCEL_OCML} (${reason}). Install clang, \
lld and llvm-dev of the release that wrote it, or ROCm's own: rocm-llvm and rocm-llvm-dev.")
        endif()
    endif()
    foreach(variable clang release folder resources built_compiler hip_problem)
        set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Like accel_try_clang, for the newest clang that serves both vendors, or else NVIDIA alone.
function(accel_try_each_clang)
    # scripts/packages.sh installs one of the same releases. ROCm's own reads its math library.
    set(names clang++-22 clang++-21 clang++-20 clang++-19 clang++)
    cmake_path(GET ACCEL_OCML PARENT_PATH bitcode)
    foreach(root $ENV{ROCM_PATH} "${bitcode}/../.." /opt/rocm)
        list(APPEND names "${root}/llvm/bin/clang++" "${root}/lib/llvm/bin/clang++")
    endforeach()
    set(best "")
    set(first_problem "")
    foreach(name IN LISTS names)
        accel_try_clang("${name}")
        if(NOT problem AND (NOT best OR NOT hip_problem))
            set(best "${name}")
        elseif(NOT first_problem OR first_problem MATCHES "which was not found")
            set(first_problem "${problem}")
        endif()
        if(NOT problem AND (NOT hip_problem OR NOT ACCEL_OCML))
            break()
        endif()
    endforeach()
    set(problem "${first_problem}")
    if(best)
        accel_try_clang("${best}")
    endif()
    foreach(variable problem clang release folder resources built_compiler hip_problem)
        set(${variable} "${${variable}}" PARENT_SCOPE)
    endforeach()
endfunction()

# Sets ACCEL_CLANG, ACCEL_LLVM_DIR, ACCEL_LLVM_RELEASE and ACCEL_BUILT_CC. Sets `result` to what the
# user has to do before kernels can be compiled for `backend`, or to nothing.
# An ACCEL_CLANG that is given and unfit is an error.
function(accel_search_llvm backend result)
    get_property(has_searched GLOBAL PROPERTY ACCEL_LLVM_PROBLEM_cuda SET)
    get_property(searched_for GLOBAL PROPERTY ACCEL_SEARCHED_CLANG)
    if(NOT has_searched OR NOT "${ACCEL_CLANG}" STREQUAL "${searched_for}")
        accel_find_hip()
        # What an earlier run found need not be the best that there is now.
        if(NOT ACCEL_CLANG OR ACCEL_CLANG STREQUAL ACCEL_FOUND_CLANG)
            unset(ACCEL_CLANG CACHE)
            accel_try_each_clang()
            set(ACCEL_FOUND_CLANG "${clang}" CACHE INTERNAL "")
        else()
            unset(ACCEL_FOUND_CLANG CACHE)
            accel_try_clang("${ACCEL_CLANG}")
            if(problem)
                # The next run then searches again, and finds what the user has installed.
                unset(ACCEL_CLANG CACHE)
                message(FATAL_ERROR "${problem}")
            endif()
        endif()
        if(problem)
            set(hip_problem "${problem}")
        else()
            set(ACCEL_CLANG "${clang}" CACHE FILEPATH
                "The clang++ that compiles kernels for GPUs, release 19 or newer" FORCE)
            set(ACCEL_LLVM_DIR "${folder}" CACHE INTERNAL "")
            set(ACCEL_CLANG_RESOURCES "${resources}" CACHE INTERNAL "")
            set(ACCEL_LLVM_RELEASE ${release} CACHE INTERNAL "")
            set(ACCEL_BUILT_CC "${built_compiler}" CACHE INTERNAL "")
        endif()
        set_property(GLOBAL PROPERTY ACCEL_SEARCHED_CLANG "${ACCEL_CLANG}")
        set_property(GLOBAL PROPERTY ACCEL_LLVM_PROBLEM_cuda "${problem}")
        set_property(GLOBAL PROPERTY ACCEL_LLVM_PROBLEM_hip "${hip_problem}")
    endif()
    get_property(problem GLOBAL PROPERTY ACCEL_LLVM_PROBLEM_${backend})
    set(${result} "${problem}" PARENT_SCOPE)
endfunction()

# Like accel_search_llvm, for a caller that cannot go on without the compiler.
function(accel_find_llvm backend)
    accel_search_llvm(${backend} problem)
    if(problem)
        message(FATAL_ERROR "${problem}")
    endif()
endfunction()
