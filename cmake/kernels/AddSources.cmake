# accel_add_sources(<target> [FAST_MATH] <file>...)
#     As target_sources, for C++ sources that launch lambdas. accel/detail/lambda_kernel.hpp
#     describes what is generated.
#
# Each file gets a kernel file with no kernel, device-lib/src/cpu/lambda_file.hpp, to which the rules
# of AddKernels.cmake add the GPUs' code. They call the functions below, which read their variables.
include_guard(GLOBAL)

function(accel_add_sources target)
    accel_check_target(accel_add_sources ${target} ${ARGN})
    set(has_lambdas TRUE)
    set(is_listed FALSE)
    accel_add_files(accel_add_sources ${target} ${ARGN})
endfunction()

# add_executable may have named the file too.
function(accel_remove_source target file)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    get_property(home TARGET ${target} PROPERTY SOURCE_DIR)
    get_property(added TARGET ${target} PROPERTY ACCEL_LAMBDA_FILES)
    if(NOT file IN_LIST added)
        file(RELATIVE_PATH relative "${home}" "${file}")
        list(REMOVE_ITEM sources "${file}" "${relative}" "./${relative}")
        set_property(TARGET ${target} PROPERTY SOURCES "${sources}")
    endif()
endfunction()

# With no GPU there is one pass, and so the project's own compiler will do.
function(accel_add_plain_source)
    target_sources(${target} PRIVATE "${file}")
    # The file may be in other targets of the folder too.
    foreach(definition ACCEL_DETAIL_LAMBDAS=${anchor}_lambdas __assert_fail=accel_assert_fail)
        set_property(SOURCE "${file}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_DEFINITIONS
            "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:${definition}>")
    endforeach()
    set_source_files_properties("${file}" TARGET_DIRECTORY ${target} PROPERTIES
        SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Sets, in the caller's scope, `host_flags`, which make clang write the file's bitcode for the host,
# and `lambda_flags`, which each other pass adds.
function(accel_describe_lambda_passes)
    # It is SYCL's way of numbering lambdas alike for every target.
    set(names -Xclang -fsycl-is-host -USYCL_LANGUAGE_VERSION -DACCEL_DETAIL_STABLE_NAMES)
    accel_standard_library_flags(headers)
    list(FILTER headers EXCLUDE REGEX "/shim$")
    set(host_flags ${headers} -x c++ -std=gnu++20 -c -emit-llvm -Xclang -disable-llvm-passes ${names}
        PARENT_SCOPE)
    set(lambda_flags ${names} PARENT_SCOPE)
endfunction()

# Extends `lambda_flags` for a GPU's pass. As OpenMP's device code, the file may hold any host code,
# of which clang emits only what a kernel reaches.
macro(accel_describe_lambda_gpu)
    list(APPEND lambda_flags -Xclang -fopenmp -Xclang -fopenmp-is-target-device
        -Xclang -fopenmp-cuda-mode -Xclang -aux-triple -Xclang ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu
        "-isystem${ACCEL_CLANG_RESOURCES}/include")
endmacro()

# Adds `command`, the target that records how the file is to be compiled.
function(accel_add_source_command)
    accel_add_follower(${command} ${target} "${file}" "${file}" record_command.sh)
    target_compile_definitions(${command} PRIVATE ACCEL_DETAIL_LAMBDAS=${anchor}_lambdas)
    # Editors and linters find the file's flags there.
    set_property(TARGET ${command} PROPERTY
        EXPORT_COMPILE_COMMANDS "${CMAKE_EXPORT_COMPILE_COMMANDS}")
    # CMake tells nobody of a target's SYSTEM PRIVATE folders.
    target_include_directories(${command} SYSTEM PRIVATE
        "$<GENEX_EVAL:$<TARGET_PROPERTY:${command},ACCEL_SYSTEM_FOLDERS>>"
        "$<TARGET_PROPERTY:${target},INTERFACE_SYSTEM_INCLUDE_DIRECTORIES>")
    accel_defer(accel_follow_visibility ${command} ${target})
endfunction()

# Unlike a kernel file's, this file's symbols are the target's own.
function(accel_follow_visibility name target)
    foreach(property CXX_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN)
        get_property(value TARGET ${target} PROPERTY ${property})
        set_property(TARGET ${name} PROPERTY ${property} ${value})
    endforeach()
endfunction()

# Adds the rule for the host's object, and sets `host_part` in the caller's scope.
function(accel_add_host_part)
    set(stem "${folder}/host")
    accel_generate(host.job.in "${stem}.job")
    add_custom_command(OUTPUT "${stem}.part" "${stem}.o"
        COMMAND "${ACCEL_CC_PROGRAM}" part "${stem}.job"
        DEPENDS "${file}" "${stem}.job" ${host_command} "${ACCEL_CC_PROGRAM}" "${ACCEL_CLANG}"
        DEPFILE "${stem}.d"
        COMMENT "Building ${name} for the host"
        VERBATIM)
    # The target gets a copy, since two targets must not run one rule.
    add_custom_command(OUTPUT "${folder}/${id}.host.o"
        COMMAND "${CMAKE_COMMAND}" -E copy "${stem}.o" "${folder}/${id}.host.o"
        DEPENDS ${objects}_parts "${stem}.part"
        COMMENT "Adding ${name}"
        VERBATIM)
    accel_attach(${target} "${folder}/${id}.host.o" ${objects}_host)
    set(host_part "${stem}.part" PARENT_SCOPE)
endfunction()
