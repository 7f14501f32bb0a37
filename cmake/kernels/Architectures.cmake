# Reads the settings that choose GPU architectures, and gives clang's flags for each.
include_guard(GLOBAL)

set(ACCEL_DEFAULT_CUDA_ARCHITECTURES "sm_75;sm_80;sm_90" CACHE INTERNAL "")
set(ACCEL_CUDA_ARCHITECTURES "${ACCEL_DEFAULT_CUDA_ARCHITECTURES}" CACHE STRING
    "NVIDIA architectures to compile kernels for, such as sm_80, or native")

# An earlier LLVM does not wait where RDNA 4 has a hazard on its scalar registers.
set(ACCEL_FIRST_LLVM_FOR_GFX12 21 CACHE INTERNAL "")

function(accel_default_hip_architectures)
    set(names gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200
        gfx1201)
    if(ACCEL_HAS_HIP)
        accel_search_llvm(hip problem)
    endif()
    if(ACCEL_LLVM_RELEASE LESS 20)
        list(REMOVE_ITEM names gfx950)
    endif()
    if(ACCEL_LLVM_RELEASE LESS ACCEL_FIRST_LLVM_FOR_GFX12)
        list(FILTER names EXCLUDE REGEX "^gfx12")
    endif()
    # A setting that still has its default follows the compiler, when another is chosen.
    set(force "")
    if("$CACHE{ACCEL_HIP_ARCHITECTURES}" STREQUAL "${ACCEL_DEFAULT_HIP_ARCHITECTURES}"
            AND ACCEL_DEFAULT_HIP_ARCHITECTURES)
        set(force FORCE)
    endif()
    set(ACCEL_HIP_ARCHITECTURES "${names}" CACHE STRING
        "AMD architectures to compile kernels for, such as gfx1100, or native" ${force})
    set(ACCEL_DEFAULT_HIP_ARCHITECTURES "${names}" CACHE INTERNAL "")
endfunction()
accel_default_hip_architectures()

set(ACCEL_HIP_CODE_OBJECT auto CACHE STRING
    "AMD code object version: 4, 5, or auto (4 with the headers of HIP 5, else 5)")

function(accel_native_cuda result)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
        OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
    set(found)
    if(NOT failed)
        string(REGEX MATCHALL "[0-9]+\\.[0-9]" found "${listing}")
        list(TRANSFORM found REPLACE "([0-9]+)\\.([0-9])" "sm_\\1\\2")
    endif()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

function(accel_native_hip result)
    set(found)
    file(GLOB nodes /sys/class/kfd/kfd/topology/nodes/*/properties)
    foreach(node IN LISTS nodes)
        file(STRINGS "${node}" line REGEX "^gfx_target_version ")
        # Two decimal digits each for the minor version and the stepping: 90010 is gfx90a.
        if(line MATCHES " ([0-9]+)0([0-9])([0-9][0-9])$")
            math(EXPR stepping "1${CMAKE_MATCH_3} - 100" OUTPUT_FORMAT HEXADECIMAL)
            string(SUBSTRING ${stepping} 2 -1 stepping)
            list(APPEND found gfx${CMAKE_MATCH_1}${CMAKE_MATCH_2}${stepping})
        endif()
    endforeach()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

function(accel_clang_knows architecture result)
    set(triple amdgcn-amd-amdhsa)
    if(architecture MATCHES "^sm_")
        set(triple nvptx64-nvidia-cuda)
    endif()
    get_property(known GLOBAL PROPERTY ACCEL_KNOWN_${triple})
    if(NOT known)
        execute_process(COMMAND "${ACCEL_CLANG}" --target=${triple} -nogpulib --print-supported-cpus
            INPUT_FILE /dev/null OUTPUT_QUIET ERROR_VARIABLE listing)
        string(REGEX MATCHALL "(sm_|gfx)[-0-9a-z]+" known "${listing}")
        set_property(GLOBAL PROPERTY ACCEL_KNOWN_${triple} ${known})
    endif()
    if(architecture IN_LIST known)
        set(${result} ON PARENT_SCOPE)
    else()
        set(${result} OFF PARENT_SCOPE)
    endif()
endfunction()

function(accel_ptxas_knows architecture result)
    set(${result} OFF PARENT_SCOPE)
    if(ACCEL_PTXAS)
        get_property(help GLOBAL PROPERTY ACCEL_PTXAS_HELP)
        if(NOT help)
            execute_process(COMMAND "${ACCEL_PTXAS}" --help OUTPUT_VARIABLE help)
            set_property(GLOBAL PROPERTY ACCEL_PTXAS_HELP "${help}")
        endif()
        if(help MATCHES "'${architecture}'")
            set(${result} ON PARENT_SCOPE)
        endif()
    endif()
endfunction()

function(accel_check_amd_architecture name)
    accel_clang_knows("${name}" known)
    if(NOT known OR NOT name MATCHES "^gfx(9|1[0-9])([0-9][0-9a-f]|(-[0-9])?-generic)$")
        message(FATAL_ERROR "ACCEL_HIP_ARCHITECTURES has '${name}'. It takes gfx900 or later, as "
            "far as ${ACCEL_CLANG} knows them, such as \"gfx90a;gfx11-generic\", or native.")
    endif()
    get_property(has_warned GLOBAL PROPERTY ACCEL_HAS_WARNED_OF_GFX12)
    if(name MATCHES "^gfx12" AND ACCEL_LLVM_RELEASE LESS ACCEL_FIRST_LLVM_FOR_GFX12
            AND NOT has_warned)
        set_property(GLOBAL PROPERTY ACCEL_HAS_WARNED_OF_GFX12 ON)
        message(WARNING "LLVM ${ACCEL_LLVM_RELEASE} does not guard against a hazard of ${name}, so "
            "its kernels can give wrong results there. Install clang and llvm-dev of release "
            "${ACCEL_FIRST_LLVM_FOR_GFX12} or later.")
    endif()
endfunction()

# The architectures that the settings name in the caller's scope, for the backends that accel has.
function(accel_architectures result)
    set(all)
    foreach(vendor CUDA HIP)
        if(NOT ACCEL_HAS_${vendor})
            continue()
        endif()
        set(setting ACCEL_${vendor}_ARCHITECTURES)
        string(REPLACE "," ";" names "${${setting}}")
        if("native" IN_LIST names)
            cmake_language(CALL accel_native_${vendor} found)
            if(NOT found)
                message(FATAL_ERROR "${setting} is native, but this machine has no such GPU. Name "
                                    "the architectures, or leave the setting empty.")
            endif()
            list(REMOVE_ITEM names native)
            list(APPEND names ${found})
        endif()
        foreach(name IN LISTS names)
            string(TOLOWER ${vendor} backend)
            accel_find_llvm(${backend})
            if(vendor STREQUAL "CUDA")
                string(REGEX REPLACE "^([0-9].*)" "sm_\\1" name "${name}")
                if(NOT name MATCHES "^sm_([0-9]+)[af]?$" OR CMAKE_MATCH_1 LESS 70)
                    message(FATAL_ERROR "${setting} has '${name}'. It takes sm_70 or later, such "
                                        "as \"sm_80;sm_90\", or native.")
                endif()
            else()
                accel_check_amd_architecture("${name}")
            endif()
            list(APPEND all ${name})
        endforeach()
    endforeach()
    list(REMOVE_DUPLICATES all)
    set(${result} ${all} PARENT_SCOPE)
endfunction()

function(accel_code_object_version result)
    set(version "${ACCEL_HIP_CODE_OBJECT}")
    if(version STREQUAL "auto")
        set(version 5)
        set(header "${ACCEL_HIP_INCLUDE_DIR}/hip/hip_version.h")
        if(EXISTS "${header}")
            file(STRINGS "${header}" is_release_5 REGEX "define HIP_VERSION_MAJOR +5$")
            if(is_release_5)
                set(version 4)
            endif()
        elseif(ACCEL_PACKAGE_CODE_OBJECT)
            set(version ${ACCEL_PACKAGE_CODE_OBJECT})
        endif()
    elseif(NOT version MATCHES "^[45]$")
        message(FATAL_ERROR "ACCEL_HIP_CODE_OBJECT is '${version}'. It takes auto, 4 or 5.")
    endif()
    set(${result} ${version} PARENT_SCOPE)
endfunction()

# Kernels use the host's standard library. The compiler's own headers have to be clang's.
function(accel_standard_library_flags result)
    set(flags -nostdlibinc "-isystem${CMAKE_CURRENT_FUNCTION_LIST_DIR}/shim")
    foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        if(folder MATCHES "/c\\+\\+(/|$)")
            list(APPEND flags "-isystem${folder}")
        elseif(NOT folder MATCHES "/lib(64)?/(gcc|clang)/")
            list(APPEND flags "-idirafter${folder}")
        endif()
    endforeach()
    set(${result} ${flags} PARENT_SCOPE)
endfunction()

# Describes one architecture in the caller's scope:
#   gpu_processor    what clang compiles for
#   gpu_features     what the code generator has to be told besides
#   gpu_flags        clang's flags, which make it write unoptimised bitcode
#   gpu_wave_size, gpu_code_object    for AMD; a second argument chooses the version
macro(accel_describe_gpu architecture)
    accel_standard_library_flags(gpu_flags)
    # Without -fmath-errno, the device library's own math would become LLVM's intrinsics. Without
    # the option on noundef, a value that only one lane sets makes LLVM assume that all lanes do.
    list(APPEND gpu_flags -x c++ -std=gnu++20 -c -emit-llvm -O3 -Xclang -disable-llvm-passes
        -nogpulib -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-c++-static-destructors
        -fno-stack-protector -fconvergent-functions -fmath-errno -ffp-contract=fast
        -Xclang -no-enable-noundef-analysis -Xclang -mno-constructor-aliases
        -D_GNU_SOURCE "-D__regparm__(x)=" "-I${ACCEL_DEVICE_LIB_INCLUDE_DIR}"
        "-I${ACCEL_FORMAT_INCLUDE_DIR}")
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm|ppc|powerpc|riscv|s390)")
        list(APPEND gpu_flags -funsigned-char)
    endif()
    set(gpu_processor ${architecture})
    if(gpu_processor MATCHES "^sm_")
        # PTX runs on later GPUs, so one that is newer than clang needs only a newer ptxas.
        accel_clang_knows(${architecture} gpu_known)
        if(NOT gpu_known)
            set(gpu_processor sm_90)
        endif()
        accel_ptx_version(${gpu_processor} gpu_ptx)
        set(gpu_features +ptx${gpu_ptx})
        string(REGEX MATCH "[0-9]+" gpu_number ${gpu_processor})
        list(APPEND gpu_flags --target=nvptx64-nvidia-cuda -march=${gpu_processor}
            --cuda-feature=${gpu_features} -DACCEL_DETAIL_SM=${gpu_number})
    else()
        accel_find_hip()
        if(${ARGC} GREATER 1)
            set(gpu_code_object ${ARGN})
        elseif(gpu_processor MATCHES "-generic$")
            set(gpu_code_object 6)
        else()
            accel_code_object_version(gpu_code_object)
        endif()
        set(gpu_wave_size 32)
        if(gpu_processor MATCHES "^gfx9")
            set(gpu_wave_size 64)
        endif()
        set(gpu_features +wavefrontsize${gpu_wave_size})
        list(APPEND gpu_flags --target=amdgcn-amd-amdhsa -mcpu=${gpu_processor}
            -mcode-object-version=${gpu_code_object} -DACCEL_DETAIL_WAVE_SIZE=${gpu_wave_size}
            -DACCEL_DETAIL_CODE_OBJECT=${gpu_code_object})
    endif()
endmacro()

# The oldest PTX that has the processor, because a driver refuses PTX that is newer than itself.
function(accel_ptx_version processor result)
    if(processor MATCHES "^sm_([78].|90)$")
        set(version 78)
    elseif(processor STREQUAL "sm_90a")
        set(version 80)
    elseif(processor MATCHES "^sm_(100|101|120)a?$")
        set(version 87)
    elseif(processor MATCHES "^sm_110")
        set(version 90)
    else()
        set(version 88)
    endif()
    set(${result} ${version} PARENT_SCOPE)
endfunction()
