# Assembles the folder with all that accel::jit needs at run time but clang:
#   include/, device-lib/, shim/    the headers
#   tools/                          accel-cc, the runtimes and the vendors' math libraries
#   targets/                        a job for accel-cc for the CPU and for each GPU
# The jobs are those of accel_add_kernels, with blanks that src/build.cpp fills in. In the build
# tree, the rest are links. The includer sets `home`, and to install it, `home_destination`
# and `home_component`.

set(home_links "")
set(home_commands "")
set(home_dependencies accel_cc accel_cpu_runtime accel_jit_host_heap)

# `kind` is DIRECTORY, FILES or PROGRAMS.
macro(accel_home_add kind name original)
    if(NOT "${home}/${name}" IN_LIST home_links)
        list(APPEND home_links "${home}/${name}")
        list(APPEND home_commands
            COMMAND "${CMAKE_COMMAND}" -E create_symlink "${original}" "${home}/${name}")
        if(home_destination AND ${kind} STREQUAL DIRECTORY)
            install(DIRECTORY "${original}/" DESTINATION "${home_destination}/${name}"
                COMPONENT ${home_component} PATTERN *.cpp EXCLUDE)
        elseif(home_destination)
            install(${kind} "${original}" DESTINATION "${home_destination}" RENAME "${name}"
                COMPONENT ${home_component})
        endif()
    endif()
endmacro()

function(accel_home_write name text)
    file(GENERATE OUTPUT "${home}/${name}" CONTENT "${text}")
    if(home_destination)
        install(FILES "${home}/${name}" DESTINATION "${home_destination}" RENAME "${name}"
            COMPONENT ${home_component})
    endif()
endfunction()

# Writes a template of cmake/kernels with the caller's variables, and with those that all share.
function(accel_home_fill output template)
    foreach(blank file name folder fast_math clang lld)
        set(${blank} "@${blank}@")
    endforeach()
    foreach(unused cpu_flags header_flags host_flags host_part lambda_flags ptxas user_flags)
        set(${unused} "")
    endforeach()
    set(source "@folder@/kernels.cpp")
    set(kernel_file "@folder@/source.hpp")
    set(stem "@folder@/code")
    set(host_command "@folder@/command")
    set(cpu_form "@folder@/form.o")
    set(prelude "@home@/device-lib/prelude.hpp")
    set(target_sources "@home@/tools/sources.job")
    set(cpu_runtime "@home@/tools/cpu_runtime.a")
    set(library_folders "@home@" /usr/include)
    set(anchor accel_kernel_file)
    set(warns 0)
    set(variants on)
    set(lists_kernels 1)
    set(is_linked_whole 1)

    set(template "${PROJECT_SOURCE_DIR}/cmake/kernels/${template}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${template}")
    file(READ "${template}" text)
    string(CONFIGURE "${text}" text @ONLY)
    accel_home_write(${output} "${text}")
endfunction()

# PTX runs on later GPUs, so NVIDIA's list has only those that change the code.
function(accel_home_architectures result)
    set(names "")
    if(ACCEL_HAS_CUDA)
        list(APPEND names sm_70 sm_75 sm_80 sm_86 sm_89 sm_90)
    endif()
    if(ACCEL_HAS_HIP AND ACCEL_QUICK_BUILD)
        accel_architectures(chosen)
        list(FILTER chosen INCLUDE REGEX "^gfx")
        list(APPEND names ${chosen})
    elseif(ACCEL_HAS_HIP)
        accel_clang_knows(gfx900 unused)
        get_property(known GLOBAL PROPERTY ACCEL_KNOWN_amdgcn-amd-amdhsa)
        list(FILTER known INCLUDE REGEX "^gfx(9|1[0-9])[0-9][0-9a-f]$")
        if(ACCEL_LLVM_RELEASE LESS ACCEL_FIRST_LLVM_FOR_GFX12)
            list(FILTER known EXCLUDE REGEX "^gfx12")
        endif()
        list(APPEND names ${known})
    endif()
    set(${result} ${names} PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY "${home}/include" "${home}/tools")
foreach(part format device-lib core algorithms)
    accel_home_add(DIRECTORY include/${part} "${PROJECT_SOURCE_DIR}/${part}/include")
endforeach()
accel_home_add(DIRECTORY include/cuda "${ACCEL_CUDA_HEADERS_DIR}")
accel_home_add(DIRECTORY device-lib "${ACCEL_DEVICE_LIB_SOURCE_DIR}")
accel_home_add(DIRECTORY shim "${PROJECT_SOURCE_DIR}/cmake/kernels/shim")
accel_add_compiler()
accel_home_add(PROGRAMS tools/accel-cc "${ACCEL_CC_PROGRAM}")
accel_home_add(FILES tools/cpu_runtime.a $<TARGET_FILE:accel_cpu_runtime>)
add_library(accel_jit_host_heap STATIC EXCLUDE_FROM_ALL host_heap.cpp)
accel_build_beside_kernels(accel_jit_host_heap)
target_include_directories(accel_jit_host_heap PRIVATE "${ACCEL_DEVICE_LIB_SOURCE_DIR}")
target_compile_options(accel_jit_host_heap PRIVATE -fno-lto)
accel_home_add(FILES tools/host_heap.a $<TARGET_FILE:accel_jit_host_heap>)

accel_home_write(tools/exports "{ global: accel_kernel_file; local: *; };\n")
accel_home_write(tools/sources.job "sources=\nkernel_files=\n")
accel_home_fill(tools/kernels.cpp kernels.cpp.in)
accel_home_fill(targets/cpu cpu_part.job.in)
set(parts "@folder@/code.part")
set(cpu_part "")
accel_home_fill(tools/gpu_bundle.job bundle.job.in)
set(parts "")
set(cpu_part "@folder@/code.part")
accel_home_fill(tools/cpu_bundle.job bundle.job.in)

accel_home_architectures(architectures)
foreach(architecture IN LISTS architectures)
    accel_describe_gpu(${architecture})
    accel_add_gpu_runtime()
    list(APPEND home_dependencies ${gpu_runtime_target})
    cmake_path(GET gpu_math_library FILENAME math_name)
    file(REAL_PATH "${gpu_math_library}" gpu_math_library)
    accel_home_add(FILES tools/${math_name} "${gpu_math_library}")
    accel_home_add(FILES tools/${gpu_runtime_target}.bc "${gpu_runtime}")
    set(gpu_math_library "@home@/tools/${math_name}")
    set(gpu_runtime "@home@/tools/${gpu_runtime_target}.bc")
    # src/build.cpp gives the folders of the standard library and of accel's headers.
    list(FILTER gpu_flags EXCLUDE REGEX "^-(I|isystem|idirafter)")
    list(PREPEND gpu_flags "-isystem@home@/shim")
    accel_home_fill(targets/${architecture} part.job.in)
endforeach()

add_custom_command(OUTPUT home.stamp ${home_commands}
    COMMAND "${CMAKE_COMMAND}" -E touch home.stamp
    COMMENT "Linking accel's tools for compiling at run time"
    VERBATIM)
add_custom_target(accel_jit_home DEPENDS home.stamp)
add_dependencies(accel_jit_home ${home_dependencies})
