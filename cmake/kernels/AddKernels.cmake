# accel_add_kernels(<target> [FAST_MATH] <file>...)
#     Compiles each file for every configured GPU and for the CPU, and links the result into the
#     target. The files get what the target's compile line says. Those after FAST_MATH use a GPU's
#     approximate instructions for floats.
# accel_add_kernels(<target> PREBUILT <name> <file>)
#     Embeds an image that another compiler built, for ACCEL_PREBUILT(<name>).
#
# Whoever includes this sets ACCEL_HAS_CUDA, ACCEL_HAS_HIP, ACCEL_FORMAT_INCLUDE_DIR,
# ACCEL_DEVICE_LIB_INCLUDE_DIR, ACCEL_DEVICE_LIB_SOURCE_DIR and ACCEL_COMPILER_SOURCE_DIR in the cache.
# accel/detail/registry.hpp describes what is generated.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22...3.31)

include("${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Compiler.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Runtime.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Inherit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddSources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPythonModule.cmake")

set(ACCEL_GPU_FLAGS "" CACHE STRING "More flags for clang when it compiles kernels for a GPU")
set(ACCEL_VARIANTS on CACHE STRING "Whether kernels get faster forms: on, off or audit")

# `caller` is the function that errors name, and the files follow the target.
function(accel_check_target caller target)
    if(NOT TARGET "${target}")
        message(FATAL_ERROR "${caller}: '${target}' is not a target. Call it after "
                            "add_executable or add_library.")
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
        message(FATAL_ERROR "${caller}: '${target}' has the type ${type}. Kernels go in an "
                            "executable, or in a static, shared or module library.")
    endif()
    if(ARGC EQUAL 2 OR ARGN MATCHES "(^|;)FAST_MATH$")
        message(FATAL_ERROR "${caller}: name the files that hold the kernels of ${target}.")
    endif()
endfunction()

function(accel_add_kernels target)
    accel_check_target(accel_add_kernels "${target}" ${ARGN})
    if(ARGV1 STREQUAL "PREBUILT")
        if(NOT ARGC EQUAL 4 OR NOT ARGV2 MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
            message(FATAL_ERROR "accel_add_kernels: PREBUILT takes a C++ identifier and one file.")
        endif()
        accel_embed_prebuilt(${target} ${ARGV2} "${ARGV3}")
        return()
    endif()

    set(has_lambdas FALSE)
    set(is_listed FALSE)
    accel_add_files(accel_add_kernels ${target} ${ARGN})
endfunction()

# It reads the caller's `has_lambdas`, and `is_listed`, which asks for a manifest even in a build for
# no GPU.
function(accel_add_files caller target)
    accel_architectures(architectures)
    set(fast_math 0)
    foreach(file IN LISTS ARGN)
        if(file STREQUAL "FAST_MATH")
            set(fast_math 1)
            continue()
        endif()
        accel_locate(${caller} "${file}" file)
        if(has_lambdas)
            accel_remove_source(${target} "${file}")
        endif()
        accel_add_kernel_file(${target} "${file}" "${architectures}")
    endforeach()
endfunction()

# A relative path is a source file, or else one that the build generates.
function(accel_locate caller file result)
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
        get_source_file_property(generated "${file}" GENERATED)
        if(NOT generated AND NOT EXISTS "${file}")
            message(FATAL_ERROR "${caller}: ${path} does not exist.")
        endif()
        set(path "${file}")
    endif()
    set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Like configure_file, with generator expressions, which are evaluated as for a C++ source.
function(accel_generate template output)
    set(template "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${template}")
    file(READ "${template}" text)
    string(CONFIGURE "${text}" text @ONLY)
    file(GENERATE OUTPUT "${output}" CONTENT "${text}" CONDITION $<COMPILE_LANGUAGE:CXX>
        TARGET ${target})
endfunction()

function(accel_embed_prebuilt target identifier file)
    accel_locate(accel_add_kernels "${file}" file)
    cmake_path(GET file FILENAME name)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels/${identifier}.prebuilt.cpp")
    set(hash_file "${source}.hash")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/prebuilt.cpp.in" "${source}" @ONLY)
    add_custom_command(OUTPUT "${hash_file}"
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" "-DOUTPUT=${hash_file}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteHash.cmake"
        DEPENDS "${file}"
        COMMENT "Embedding ${name}"
        VERBATIM)
    accel_attach(${target} "${hash_file}" ${target}_${identifier})
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
        OBJECT_DEPENDS "${hash_file}" COMPILE_OPTIONS "-w;-fno-lto" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Makes the output of a rule of this folder a source of the target. A rule is visible only to the
# targets of its own folder, so one of another gets a target in between, whose name starts `stem`.
function(accel_attach target output stem)
    target_sources(${target} PRIVATE "${output}")
    get_target_property(home ${target} BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
        add_custom_target(${stem}_link DEPENDS "${output}")
        set_target_properties(${stem}_link PROPERTIES ACCEL_LINKS_KERNELS ON)
        add_dependencies(${target} ${stem}_link)
        set_source_files_properties("${output}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
    endif()
endfunction()

# The functions that this one calls read its variables.
function(accel_add_kernel_file target file architectures)
    cmake_path(GET file FILENAME name)
    string(MD5 hash "${file}")
    string(SUBSTRING ${hash} 0 6 hash)
    string(MAKE_C_IDENTIFIER "${name}_${hash}" id)
    if(has_lambdas)
        string(APPEND id _source)
    endif()
    set(objects ${target}_${id})
    if(TARGET ${objects})
        return()
    endif()
    accel_for_each_configuration("${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels/${id}" folder)
    set(prelude "${ACCEL_DEVICE_LIB_SOURCE_DIR}/prelude.hpp")
    string(MAKE_C_IDENTIFIER "added_by_accel_add_kernels_to_${objects}" anchor)
    if(has_lambdas)
        set_property(TARGET ${target} APPEND PROPERTY ACCEL_LAMBDA_FILES "${file}")
        set(kernel_file "${ACCEL_DEVICE_LIB_SOURCE_DIR}/cpu/lambda_file.hpp")
    else()
        set_property(TARGET ${target} APPEND PROPERTY ACCEL_KERNEL_FILES "${file}")
        set_property(TARGET ${target} APPEND PROPERTY ACCEL_ANCHORS ${anchor})
        set(kernel_file "${file}")
    endif()
    find_program(ACCEL_LD NAMES ld.bfd ld REQUIRED)
    find_program(ACCEL_OBJCOPY NAMES objcopy REQUIRED)
    find_program(ACCEL_READELF NAMES readelf REQUIRED)
    mark_as_advanced(ACCEL_LD ACCEL_OBJCOPY ACCEL_READELF)

    accel_cpu_form_flags(cpu_flags)
    accel_add_follower(${objects} ${target} "${file}" "${folder}/kernels.cpp" compile_cpu_form.sh)
    target_compile_options(${objects} PRIVATE "SHELL:${cpu_flags}" -DACCEL_DETAIL_KERNEL_PASS
        -DACCEL_DETAIL_LAMBDA_FILE=${anchor}_lambdas)

    set(image_count 0)
    set(bundle_step "")
    set(bundle_inputs "")
    set(link_inputs $<TARGET_OBJECTS:${objects}>)
    set(strip_options "")
    if(architectures OR is_listed)
        accel_add_bundle("${architectures}")
    elseif(has_lambdas)
        accel_add_plain_source()
    endif()
    # Not in the source, so that one more architecture does not rebuild the others.
    target_compile_options(${objects} PRIVATE -DACCEL_DETAIL_IMAGE_COUNT=${image_count})
    accel_generate(kernels.cpp.in "${folder}/kernels.cpp")
    accel_link_privately("${folder}/${id}.o")

    # The target may have no source but its kernels.
    get_target_property(language ${target} LINKER_LANGUAGE)
    if(NOT language)
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
    endif()
    # The linker would pass over a second library's kernel that has the key of the first one's.
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY" AND NOT target STREQUAL "accel_algorithms")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "-Wl,-u,${anchor}")
    endif()
endfunction()

# Adds the rules that build the file for each GPU, and sets in the caller's scope how to join them.
function(accel_add_bundle architectures)
    accel_add_compiler()
    set(command ${objects}_command)
    set(host_command $<TARGET_OBJECTS:${command}>)
    set(clang ${CMAKE_CXX_COMPILER_LAUNCHER} "${ACCEL_CLANG}")
    set(lld "${ACCEL_LLVM_DIR}/ld.lld")
    set(lambda_flags "")
    set(host_flags "")
    set(host_part "")
    if(has_lambdas)
        set(source "${folder}/lambdas.cpp")
        accel_generate(lambdas.cpp.in "${source}")
        accel_add_source_command()
        accel_describe_lambda_passes()
        accel_add_host_part()
    else()
        set(source "${folder}/kernels.cpp")
        accel_add_follower(${command} ${target} "${file}" "${source}" record_command.sh)
    endif()
    set(target_sources "${folder}/sources.job")
    accel_generate(sources.job.in "${target_sources}")
    set(library_folders "${ACCEL_DEVICE_LIB_INCLUDE_DIR}/accel" "${ACCEL_DEVICE_LIB_SOURCE_DIR}"
        ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
        $<GENEX_EVAL:$<TARGET_PROPERTY:${command},ACCEL_SYSTEM_FOLDERS>>)
    separate_arguments(user_flags UNIX_COMMAND "${ACCEL_GPU_FLAGS}")
    string(TOLOWER "${ACCEL_VARIANTS}" variants)
    if(NOT variants MATCHES "^(on|off|audit)$")
        message(FATAL_ERROR "ACCEL_VARIANTS is '${ACCEL_VARIANTS}': set it to on, off or audit.")
    endif()

    set(parts "")
    set(runtimes "")
    set(warns 1)
    foreach(architecture IN LISTS architectures)
        accel_add_part(${architecture})
        set(warns 0)
    endforeach()
    set(cpu_part "")
    if(NOT architectures OR (ACCEL_HAS_CPU AND NOT variants STREQUAL "off"
            AND NOT ACCEL_DETAIL_NO_CPU_VARIANTS
            AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$"))
        accel_add_cpu_part()
    endif()
    add_custom_target(${objects}_parts DEPENDS ${host_part} ${parts} ${cpu_part})
    add_dependencies(${objects}_parts accel_cc ${command} ${runtimes})
    accel_defer(accel_follow_dependencies ${objects}_parts ${target})

    # accel-cc reads the host's layouts from the debug information, and each kernel's services from
    # the sections that it reaches.
    set(sections -ffunction-sections -fdata-sections)
    target_compile_options(${objects} PRIVATE ${sections} "SHELL:-g -gno-split-dwarf -gz=none \
-fno-debug-types-section $<IF:$<CXX_COMPILER_ID:GNU>,-fno-var-tracking,-fstandalone-debug>")
    separate_arguments(cpu_flags UNIX_COMMAND "${cpu_flags}")
    list(APPEND cpu_flags ${sections})
    set(cpu_form $<TARGET_OBJECTS:${objects}>)
    set(cpu_runtime $<TARGET_FILE:accel_cpu_runtime>)
    set(is_linked_whole 0)
    accel_generate(bundle.job.in "${folder}/bundle.job")
    set(bundle_step COMMAND "${ACCEL_CC_PROGRAM}" bundle "${folder}/bundle.job" PARENT_SCOPE)
    set(bundle_inputs ${objects}_parts ${host_part} ${parts} ${cpu_part} "${folder}/bundle.job"
        PARENT_SCOPE)
    set(link_inputs "@${folder}/ld.arguments" PARENT_SCOPE)
    set(strip_options "@${folder}/objcopy.arguments" PARENT_SCOPE)
    set(image_count ${image_count} PARENT_SCOPE)
endfunction()

# Adds the rule for one architecture. Extends `parts`, `runtimes` and `image_count` in the caller's
# scope.
function(accel_add_part architecture)
    accel_describe_gpu(${architecture})
    accel_add_gpu_runtime()
    if(has_lambdas)
        accel_describe_lambda_gpu()
    endif()
    set(stem "${folder}/${architecture}")
    set(ptxas "")
    if(architecture MATCHES "^gfx")
        set(images "${stem}.hsaco")
    else()
        set(images "${stem}.ptx")
        accel_ptxas_knows(${architecture} has_cubin)
        if(has_cubin)
            set(ptxas "${ACCEL_PTXAS}")
            list(APPEND images "${stem}.cubin")
        endif()
    endif()
    accel_generate(part.job.in "${stem}.job")
    add_custom_command(OUTPUT "${stem}.part" ${images}
        COMMAND "${ACCEL_CC_PROGRAM}" part "${stem}.job"
        DEPENDS "${file}" "${stem}.job" ${host_command} "${ACCEL_CC_PROGRAM}" "${ACCEL_CLANG}"
            "${gpu_runtime}" "${gpu_math_library}"
        DEPFILE "${stem}.d"
        COMMENT "Building kernels ${name} for ${architecture}"
        VERBATIM)

    list(LENGTH images count)
    math(EXPR count "${image_count} + ${count}")
    set(image_count ${count} PARENT_SCOPE)
    set(parts ${parts} "${stem}.part" PARENT_SCOPE)
    set(runtimes ${runtimes} ${gpu_runtime_target} PARENT_SCOPE)
endfunction()

# Adds the rule for the CPU's variants, and sets `cpu_part` in the caller's scope.
function(accel_add_cpu_part)
    accel_standard_library_flags(header_flags)
    list(FILTER header_flags EXCLUDE REGEX "/shim$")
    list(APPEND header_flags "-I${ACCEL_DEVICE_LIB_INCLUDE_DIR}" "-I${ACCEL_FORMAT_INCLUDE_DIR}")
    string(COMPARE EQUAL "${architectures}" "" lists_kernels)
    set(stem "${folder}/cpu")
    accel_generate(cpu_part.job.in "${stem}.job")
    add_custom_command(OUTPUT "${stem}.part"
        COMMAND "${ACCEL_CC_PROGRAM}" part "${stem}.job"
        DEPENDS "${file}" "${stem}.job" ${host_command} "${ACCEL_CC_PROGRAM}" "${ACCEL_CLANG}"
        DEPFILE "${stem}.d"
        COMMENT "Building variants of ${name} for the CPU"
        VERBATIM)
    set(cpu_part "${stem}.part" PARENT_SCOPE)
endfunction()

# Binds the CPU form to its own copy of the runtime and hides all but the kernels' records, so the
# kernels' malloc and inline functions never meet the host's. The notes of -fsplit-stack are
# removed, because gold and lld would rewrite the stack checks of an object that has them.
function(accel_link_privately output)
    add_custom_command(OUTPUT "${output}"
        ${bundle_step}
        COMMAND "${ACCEL_LD}" -r --force-group-allocation -o "${output}.open"
            ${link_inputs} $<TARGET_FILE:accel_cpu_runtime>
        COMMAND "${ACCEL_OBJCOPY}" --wildcard "--keep-global-symbol=*added_by_accel_add_kernels*"
            --remove-section=.note.GNU-split-stack --remove-section=.note.GNU-no-split-stack
            ${strip_options} "${output}.open" "${output}"
        COMMAND sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/join_extern_shared.sh" "${ACCEL_READELF}"
            "${ACCEL_OBJCOPY}" "${ACCEL_LD}" $<TARGET_FILE:accel_cpu_runtime> "${output}"
        COMMAND "${CMAKE_COMMAND}" -E rm "${output}.open"
        DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> accel_cpu_runtime ${bundle_inputs}
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/join_extern_shared.sh"
        COMMENT "Linking kernels ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    accel_attach(${target} "${output}" ${objects})
endfunction()
