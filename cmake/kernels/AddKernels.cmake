# accel_add_kernels(<target> <file>...)
#     Compiles each file for every configured GPU and for the CPU, and links the result into the
#     target. The files get the target's include paths and definitions.
# accel_add_kernels(<target> PREBUILT <name> <file>)
#     Embeds an image that another compiler built, for ACCEL_PREBUILT(<name>).
#
# Whoever includes this sets ACCEL_HAS_CUDA, ACCEL_HAS_HIP, ACCEL_FORMAT_INCLUDE_DIR,
# ACCEL_DEVICE_LIB_INCLUDE_DIR and ACCEL_DEVICE_LIB_SOURCE_DIR in the cache.
# accel/detail/registry.hpp describes what is generated.
include_guard(GLOBAL)
cmake_policy(VERSION 3.22...3.31)

include("${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Runtime.cmake")

set(ACCEL_GPU_FLAGS "" CACHE STRING "More flags for clang when it compiles kernels for a GPU")

function(accel_add_kernels target)
    if(NOT TARGET "${target}")
        message(FATAL_ERROR "accel_add_kernels: '${target}' is not a target. Call it after "
                            "add_executable or add_library.")
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
        message(FATAL_ERROR "accel_add_kernels: '${target}' has the type ${type}. Kernels go in an "
                            "executable, or in a static, shared or module library.")
    endif()
    if(ARGC EQUAL 1)
        message(FATAL_ERROR "accel_add_kernels: name the files that hold the kernels of ${target}.")
    endif()

    if(ARGV1 STREQUAL "PREBUILT")
        if(NOT ARGC EQUAL 4 OR NOT ARGV2 MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
            message(FATAL_ERROR "accel_add_kernels: PREBUILT takes a C++ identifier and one file.")
        endif()
        accel_embed_prebuilt(${target} ${ARGV2} "${ARGV3}")
        return()
    endif()

    accel_architectures(architectures)
    foreach(file IN LISTS ARGN)
        accel_locate("${file}" file)
        accel_add_kernel_file(${target} "${file}" "${architectures}")
    endforeach()
    # The target may have no source but its kernels.
    get_target_property(language ${target} LINKER_LANGUAGE)
    if(NOT language)
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
    endif()
endfunction()

# A relative path is a source file, or else one that the build generates.
function(accel_locate file result)
    cmake_path(ABSOLUTE_PATH file NORMALIZE OUTPUT_VARIABLE path)
    if(NOT EXISTS "${path}")
        cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
        get_source_file_property(generated "${file}" GENERATED)
        if(NOT generated AND NOT EXISTS "${file}")
            message(FATAL_ERROR "accel_add_kernels: ${path} does not exist.")
        endif()
        set(path "${file}")
    endif()
    set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Adds an image to the text of images.cpp.in. `target` and `uses` are C++ expressions.
function(accel_list_image symbol path target is_ptx uses)
    set(embeds "${embeds}ACCEL_EMBED(${symbol}, \"${path}\");\n" PARENT_SCOPE)
    set(rows "${rows}    {${target}, ${is_ptx}, ${uses}, ${symbol}, ${symbol}_end},\n" PARENT_SCOPE)
endfunction()

# Like configure_file, with generator expressions, which are evaluated as for a C++ source.
function(accel_generate template output)
    file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${template}" text)
    string(CONFIGURE "${text}" text @ONLY)
    file(GENERATE OUTPUT "${output}" CONTENT "${text}" CONDITION $<COMPILE_LANGUAGE:CXX>
        TARGET ${target})
endfunction()

function(accel_embed_prebuilt target identifier file)
    accel_locate("${file}" file)
    cmake_path(GET file FILENAME name)
    set(embeds "")
    set(rows "")
    accel_list_image(accel_image_${identifier} "${file}" nullptr false 0)
    set(declaration "extern \"C\" const accel::detail::KernelFile accel_prebuilt_${identifier}")
    set(cpu_services "nullptr, nullptr")
    set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels/${identifier}.prebuilt.cpp")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/images.cpp.in" "${source}" @ONLY)
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
        OBJECT_DEPENDS "${file}" COMPILE_OPTIONS "-w;-fno-lto" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Adds the rule that builds `file` for one architecture. Extends `embeds`, `rows`, `images` and
# `runtimes` in the caller's scope.
function(accel_add_image file architecture folder)
    if(architecture MATCHES "^gfx")
        accel_find_hip()
    endif()
    accel_describe_gpu(${architecture})
    accel_add_gpu_runtime()
    set(stem "${folder}/${architecture}")
    set(symbol accel_image_${architecture})
    # The source includes this file, which also makes it depend on the images.
    set(uses "\n#include \"${stem}.uses\"\n    ")
    set(ptxas "")
    if(architecture MATCHES "^gfx")
        set(outputs "${stem}.hsaco")
        accel_list_image(${symbol} "${stem}.hsaco" "\"${architecture}\"" false "${uses}")
    else()
        set(outputs "${stem}.ptx")
        accel_list_image(${symbol}_ptx "${stem}.ptx" "\"${gpu_processor}\"" true "${uses}")
        accel_ptxas_knows(${architecture} has_cubin)
        if(has_cubin)
            set(ptxas "${ACCEL_PTXAS}")
            list(APPEND outputs "${stem}.cubin")
            accel_list_image(${symbol} "${stem}.cubin" "\"${architecture}\"" false "${uses}")
        endif()
    endif()

    accel_generate(settings.cmake.in "${stem}.cmake")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BuildImage.cmake")
    cmake_path(GET file FILENAME name)
    add_custom_command(OUTPUT "${stem}.uses" ${outputs}
        COMMAND "${CMAKE_COMMAND}" "-DSTEM=${stem}" -P "${script}"
        DEPENDS "${file}" "${stem}.cmake" "${script}" "${ACCEL_CLANG}" ${gpu_libraries}
        DEPFILE "${stem}.d"
        COMMENT "Building kernels ${name} for ${architecture}"
        VERBATIM)

    set(embeds "${embeds}" PARENT_SCOPE)
    set(rows "${rows}" PARENT_SCOPE)
    set(images ${images} "${stem}.uses" PARENT_SCOPE)
    set(runtimes ${runtimes} ${gpu_runtime_target} PARENT_SCOPE)
endfunction()

function(accel_add_kernel_file target file architectures)
    cmake_path(GET file FILENAME name)
    string(MD5 hash "${file}")
    string(SUBSTRING ${hash} 0 6 hash)
    string(MAKE_C_IDENTIFIER "${name}_${hash}" id)
    set(objects ${target}_${id})
    if(TARGET ${objects})
        return()
    endif()
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels/${id}")
    get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(multi_config)
        string(APPEND folder "/$<CONFIG>")
    endif()
    set(prelude "${ACCEL_DEVICE_LIB_SOURCE_DIR}/prelude.hpp")

    # Definitions such as NDEBUG come with the build type, and have to be the same on every side.
    set(host_flags "${CMAKE_CXX_FLAGS}")
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
        string(TOUPPER "${config}" upper)
        string(REPLACE ">" "$<ANGLE-R>" flags "${CMAKE_CXX_FLAGS_${upper}}")
        string(APPEND host_flags " $<$<CONFIG:${config}>:${flags}>")
    endforeach()

    foreach(variable embeds rows images runtimes)
        set(${variable} "")
    endforeach()
    foreach(architecture IN LISTS architectures)
        accel_add_image("${file}" ${architecture} "${folder}")
    endforeach()
    set(declaration "const accel::detail::KernelFile accel::detail::this_kernel_file")
    set(cpu_services "&accel_uses_text, &accel_uses_heap")
    accel_generate(images.cpp.in "${folder}/images.cpp")
    accel_generate(cpu.cpp.in "${folder}/cpu.cpp")

    add_library(${objects} OBJECT EXCLUDE_FROM_ALL
        "${folder}/cpu.cpp" "${folder}/images.cpp" ${images})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
        set_property(TARGET ${objects} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
    endforeach()
    accel_compile_for_cpu(${objects})
    accel_check_stack(${objects})
    target_compile_options(${objects} PRIVATE -w -fno-builtin-printf)
    set_target_properties(${objects} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    if(runtimes)
        add_dependencies(${objects} ${runtimes})
    endif()
    accel_link_privately(${target} ${objects} "${folder}/${id}.o")
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
        CALL accel_follow_target ${target} ${objects})")
endfunction()

# Binds the objects to their own copy of the runtime and hides all but the kernels' records, so
# the kernels' malloc and inline functions never meet the host's. The notes of -fsplit-stack are
# removed, because gold and lld would rewrite the stack checks of an object that has them.
function(accel_link_privately target objects output)
    find_program(ACCEL_LD NAMES ld.bfd ld REQUIRED)
    find_program(ACCEL_OBJCOPY NAMES objcopy REQUIRED)
    mark_as_advanced(ACCEL_LD ACCEL_OBJCOPY)
    add_custom_command(OUTPUT "${output}"
        COMMAND "${ACCEL_LD}" -r --force-group-allocation -o "${output}.open"
            $<TARGET_OBJECTS:${objects}> $<TARGET_FILE:accel_cpu_runtime>
        COMMAND "${ACCEL_OBJCOPY}" --wildcard "--keep-global-symbol=*added_by_accel_add_kernels*"
            --remove-section=.note.GNU-split-stack --remove-section=.note.GNU-no-split-stack
            "${output}.open" "${output}"
        COMMAND "${CMAKE_COMMAND}" -E rm "${output}.open"
        DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> accel_cpu_runtime
        COMMENT "Linking kernels ${name}"
        COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${output}")

    # A rule is visible only to targets of its own directory.
    get_target_property(home ${target} BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
        add_custom_target(${objects}_link DEPENDS "${output}")
        add_dependencies(${target} ${objects}_link)
        set_source_files_properties("${output}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
    endif()
endfunction()

# Runs when the project is complete, for what no generator expression can pass on: the language
# standard, and the targets that may generate a header that the kernels include.
function(accel_follow_target target objects)
    foreach(property CXX_STANDARD CXX_EXTENSIONS)
        get_property(value TARGET ${target} PROPERTY ${property})
        if(NOT "${value}" STREQUAL "")
            set_property(TARGET ${objects} PROPERTY ${property} ${value})
        endif()
    endforeach()
    get_property(added TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
    get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
    list(FILTER added EXCLUDE REGEX "_[0-9a-f]+_link$")
    list(FILTER linked EXCLUDE REGEX "^accel(::|_)")
    foreach(dependency IN LISTS added linked)
        if(TARGET "${dependency}")
            add_dependencies(${objects} ${dependency})
        endif()
    endforeach()
endfunction()
