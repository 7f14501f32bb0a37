# The compiled part of the device library. A project builds it from source, so that it matches that
# project's architectures, clang and sanitizers.
include_guard(GLOBAL)

# Prepares a target that compiles a kernel file or the device library with the host's compiler.
function(accel_build_beside_kernels target)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_include_directories(${target} PRIVATE
        "${ACCEL_DEVICE_LIB_INCLUDE_DIR}" "${ACCEL_FORMAT_INCLUDE_DIR}")
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden
        CXX_SCAN_FOR_MODULES OFF
        INTERPROCEDURAL_OPTIMIZATION OFF
        UNITY_BUILD OFF
        AUTOMOC OFF
        CXX_CLANG_TIDY "")
endfunction()

# The flags of every object in the private CPU form of a kernel file, as one string. objcopy cannot
# localise LTO's symbols or unique ones, and fortified calls go to the C library.
function(accel_private_object_flags result)
    set(flags "-fno-lto -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE")
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        string(APPEND flags " -fno-gnu-unique")
    endif()
    set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Those, and the flags of the user's code there. Each function checks its frame against the stack's
# limit, so that an overflow is a panic. device-lib/src/cpu/stack.cpp defines what the checks call.
function(accel_cpu_form_flags result)
    accel_private_object_flags(flags)
    string(APPEND flags " -w -fno-builtin-printf")
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
        # A large frame then meets the guard pages, where it could otherwise step over them.
        string(APPEND flags " -fstack-clash-protection")
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # The check moves the loop over a block's threads, which GCC enters by a jump. A short loop
        # that then straddles two cache lines takes half as long again.
        string(APPEND flags " -fsplit-stack -falign-jumps=64")
    else()
        # Clang's -fsplit-stack refuses variadic functions.
        string(APPEND flags " -fno-stack-clash-protection"
            " -Xclang -default-function-attr -Xclang fentry-call=true"
            " -Xclang -default-function-attr -Xclang probe-stack=accel_probe_stack")
    endif()
    set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# Never link accel_cpu_runtime into host code: it defines malloc, printf and the like.
function(accel_add_cpu_runtime)
    if(TARGET accel_cpu_runtime)
        return()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS
        "${ACCEL_DEVICE_LIB_SOURCE_DIR}/*.cpp" "${ACCEL_DEVICE_LIB_SOURCE_DIR}/cpu/*.cpp")
    add_library(accel_cpu_runtime STATIC EXCLUDE_FROM_ALL ${sources})
    accel_build_beside_kernels(accel_cpu_runtime)
    accel_private_object_flags(flags)
    target_compile_options(accel_cpu_runtime PRIVATE
        "SHELL:${flags}" -DACCEL_DETAIL_KERNEL_PASS -fno-builtin -fno-sanitize=address)
endfunction()

# For the GPU that accel_describe_gpu last described, sets `gpu_runtime` and `gpu_math_library` to
# the bitcode that kernels link, and `gpu_runtime_target` to the target that builds the first.
function(accel_add_gpu_runtime)
    if(gpu_processor MATCHES "^sm_")
        accel_find_cuda()
        if(NOT ACCEL_LIBDEVICE)
            message(FATAL_ERROR "Kernels for NVIDIA need libdevice.10.bc. ${ACCEL_CUDA_REMEDY} "
                                "To build without them, leave ACCEL_CUDA_ARCHITECTURES empty.")
        endif()
        set(gpu_math_library "${ACCEL_LIBDEVICE}" PARENT_SCOPE)
        set(family nvptx)
        set(oldest sm_70)
    else()
        if(NOT ACCEL_OCML)
            message(FATAL_ERROR "Kernels for AMD need ocml.bc. ${ACCEL_HIP_REMEDY} "
                                "To build without them, leave ACCEL_HIP_ARCHITECTURES empty.")
        endif()
        set(gpu_math_library "${ACCEL_OCML}" PARENT_SCOPE)
        set(family amdgcn-wave${gpu_wave_size}-v${gpu_code_object})
        set(oldest gfx900)
        if(gpu_wave_size EQUAL 32)
            set(oldest gfx1010)
        endif()
    endif()
    set(target accel_runtime_${family})
    set(folder "${CMAKE_BINARY_DIR}/accel_runtime/${family}")
    set(gpu_runtime "${folder}/runtime.bc" PARENT_SCOPE)
    set(gpu_runtime_target ${target} PARENT_SCOPE)
    if(TARGET ${target})
        return()
    endif()

    # The bitcode is unoptimised, so that of the family's oldest processor serves them all.
    accel_describe_gpu(${oldest} ${gpu_code_object})
    file(MAKE_DIRECTORY "${folder}/gpu")
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${ACCEL_DEVICE_LIB_SOURCE_DIR}"
        "${ACCEL_DEVICE_LIB_SOURCE_DIR}/*.cpp" "${ACCEL_DEVICE_LIB_SOURCE_DIR}/gpu/*.cpp")
    # No -fno-builtin here: LLVM would then refuse to inline these functions into kernels, and on
    # a GPU it never turns code into library calls.
    set(parts)
    foreach(source IN LISTS sources)
        set(part "${folder}/${source}.bc")
        add_custom_command(OUTPUT "${part}"
            COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${ACCEL_CLANG}" ${gpu_flags}
                -w -DACCEL_DETAIL_KERNEL_PASS
                -MD -MF "${part}.d" "${ACCEL_DEVICE_LIB_SOURCE_DIR}/${source}" -o "${part}"
            DEPENDS "${ACCEL_DEVICE_LIB_SOURCE_DIR}/${source}" "${ACCEL_CLANG}"
            DEPFILE "${part}.d"
            COMMENT "Building accel's ${source} for ${family}"
            VERBATIM)
        list(APPEND parts "${part}")
    endforeach()
    add_custom_command(OUTPUT "${folder}/runtime.bc"
        COMMAND "${ACCEL_LLVM_DIR}/llvm-link" ${parts} -o "${folder}/runtime.bc"
        DEPENDS ${parts}
        COMMENT "Linking accel's device library for ${family}"
        VERBATIM)
    add_custom_target(${target} DEPENDS "${folder}/runtime.bc")
endfunction()
