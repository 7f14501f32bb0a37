# The compiled part of the device library. A project builds it from source, so that it matches that
# project's architectures, clang and sanitizers.
include_guard(GLOBAL)

# Prepares a target whose objects go into the private CPU form of a kernel file.
function(accel_compile_for_cpu target)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_include_directories(${target} PRIVATE
        "${ACCEL_DEVICE_LIB_INCLUDE_DIR}" "${ACCEL_FORMAT_INCLUDE_DIR}")
    target_compile_definitions(${target} PRIVATE ACCEL_DETAIL_KERNEL_PASS)
    # objcopy cannot localise LTO's symbols or unique ones, and fortified calls go to the C library.
    target_compile_options(${target} PRIVATE
        -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique> -U_FORTIFY_SOURCE -Wp,-U_FORTIFY_SOURCE)
    set_target_properties(${target} PROPERTIES
        POSITION_INDEPENDENT_CODE ON
        CXX_VISIBILITY_PRESET hidden
        CXX_SCAN_FOR_MODULES OFF
        INTERPROCEDURAL_OPTIMIZATION OFF
        UNITY_BUILD OFF
        AUTOMOC OFF
        CXX_CLANG_TIDY "")
endfunction()

# Makes each function of the target check its frame against the stack's limit, so that an overflow
# is a panic. device-lib/src/cpu/stack.cpp defines what the checks call.
function(accel_check_stack target)
    if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
        # A large frame then meets the guard pages, where it could otherwise step over them.
        target_compile_options(${target} PRIVATE -fstack-clash-protection)
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # The check moves the loop over a block's threads, which GCC enters by a jump. A short loop
        # that then straddles two cache lines takes half as long again.
        target_compile_options(${target} PRIVATE -fsplit-stack -falign-jumps=64)
    else()
        # Clang's -fsplit-stack refuses variadic functions.
        target_compile_options(${target} PRIVATE -fno-stack-clash-protection
            "SHELL:-Xclang -default-function-attr -Xclang fentry-call=true"
            "SHELL:-Xclang -default-function-attr -Xclang probe-stack=accel_probe_stack")
    endif()
endfunction()

# Never link accel_cpu_runtime into host code: it defines malloc, printf and the like.
function(accel_add_cpu_runtime)
    if(TARGET accel_cpu_runtime)
        return()
    endif()
    file(GLOB sources CONFIGURE_DEPENDS
        "${ACCEL_DEVICE_LIB_SOURCE_DIR}/*.cpp" "${ACCEL_DEVICE_LIB_SOURCE_DIR}/cpu/*.cpp")
    add_library(accel_cpu_runtime STATIC EXCLUDE_FROM_ALL ${sources})
    accel_compile_for_cpu(accel_cpu_runtime)
    target_compile_options(accel_cpu_runtime PRIVATE -fno-builtin -fno-sanitize=address)
endfunction()

# ocml reads its settings from constants. Not every release ships them for every processor.
function(accel_write_ocml_settings file)
    string(REGEX MATCH "^gfx(.+)(.)(.)$" match ${gpu_processor})
    math(EXPR isa_version "${CMAKE_MATCH_1} * 1000 + ${CMAKE_MATCH_2} * 100 + 0x${CMAKE_MATCH_3}")
    math(EXPR is_wave_64 "${gpu_wave_size} / 64")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ocml_settings.ll.in" "${file}" @ONLY)
endfunction()

# For the GPU that accel_describe_gpu last described, sets `gpu_libraries` to the bitcode that
# kernels link, in order, and `gpu_runtime_target` to the target that builds it.
function(accel_add_gpu_runtime)
    set(target accel_runtime_${gpu_variant})
    set(folder "${CMAKE_BINARY_DIR}/accel_runtime/${gpu_variant}")
    set(libraries "${folder}/runtime.bc")
    if(gpu_processor MATCHES "^sm_")
        accel_find_cuda()
        if(NOT ACCEL_LIBDEVICE)
            message(FATAL_ERROR "Kernels for NVIDIA need libdevice.10.bc. ${ACCEL_CUDA_REMEDY} "
                                "To build without them, leave ACCEL_CUDA_ARCHITECTURES empty.")
        endif()
        list(APPEND libraries "${ACCEL_LIBDEVICE}")
    else()
        if(NOT ACCEL_OCML)
            message(FATAL_ERROR "Kernels for AMD need ocml.bc. ${ACCEL_HIP_REMEDY} "
                                "To build without them, leave ACCEL_HIP_ARCHITECTURES empty.")
        endif()
        accel_write_ocml_settings("${folder}/ocml_settings.ll")
        list(APPEND libraries "${ACCEL_OCML}" "${folder}/ocml_settings.ll")
    endif()
    set(gpu_libraries ${libraries} PARENT_SCOPE)
    set(gpu_runtime_target ${target} PARENT_SCOPE)
    if(TARGET ${target})
        return()
    endif()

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
                -MD -MF "${part}.d" "${ACCEL_DEVICE_LIB_SOURCE_DIR}/${source}" -o "${part}"
            DEPENDS "${ACCEL_DEVICE_LIB_SOURCE_DIR}/${source}" "${ACCEL_CLANG}"
            DEPFILE "${part}.d"
            COMMENT "Building accel's ${source} for ${gpu_processor}"
            VERBATIM)
        list(APPEND parts "${part}")
    endforeach()
    add_custom_command(OUTPUT "${folder}/runtime.bc"
        COMMAND "${ACCEL_LLVM_DIR}/llvm-link" ${parts} -o "${folder}/runtime.bc"
        DEPENDS ${parts}
        COMMENT "Linking accel's device library for ${gpu_processor}"
        VERBATIM)
    add_custom_target(${target} DEPENDS "${folder}/runtime.bc")
endfunction()
