# Making the targets that build a kernel file follow the user's target.
include_guard(GLOBAL)

# Adds an object library that compiles `source` as `target` would compile `file`, and runs the
# compiler through the script `launcher`.
function(accel_add_follower name target file source launcher)
    add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
        set_property(TARGET ${name} PROPERTY ${property} $<TARGET_PROPERTY:${target},${property}>)
    endforeach()
    accel_build_beside_kernels(${name})
    get_property(launchers TARGET ${name} PROPERTY CXX_COMPILER_LAUNCHER)
    list(PREPEND launchers /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${launcher}")
    set_target_properties(${name} PROPERTIES
        CXX_COMPILER_LAUNCHER "${launchers}"
        RULE_LAUNCH_COMPILE ""
        EXPORT_COMPILE_COMMANDS OFF)
    accel_defer(accel_follow_settings ${name} ${target} "${file}")
    accel_defer(accel_follow_dependencies ${name} ${target})
endfunction()

# Calls a function when the whole project has been read.
function(accel_defer function)
    list(JOIN ARGN "]==] [==[" arguments)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
        CALL ${function} [==[${arguments}]==])")
endfunction()

# The targets that `target` links, directly or not, as far as no generator expression hides them.
function(accel_linked_targets target result)
    get_property(open TARGET ${target} PROPERTY LINK_LIBRARIES)
    set(found)
    while(NOT "${open}" STREQUAL "")
        list(POP_FRONT open name)
        string(REGEX REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):([^<>]*)>$" "\\2" name "${name}")
        if(TARGET "${name}")
            get_property(real_name TARGET ${name} PROPERTY NAME)
            if(NOT real_name IN_LIST found)
                list(APPEND found ${real_name})
                get_property(own TARGET ${name} PROPERTY LINK_LIBRARIES)
                get_property(passed_on TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES)
                list(APPEND open ${own} ${passed_on})
            endif()
        endif()
    endwhile()
    set(${result} ${found} PARENT_SCOPE)
endfunction()

# Passes on what no generator expression can.
function(accel_follow_settings name target file)
    foreach(property CXX_STANDARD CXX_EXTENSIONS COMPILE_FLAGS)
        get_property(value TARGET ${target} PROPERTY ${property})
        if(NOT "${value}" STREQUAL "")
            set_property(TARGET ${name} PROPERTY ${property} "${value}")
        endif()
    endforeach()
    foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
        get_property(value SOURCE "${file}" TARGET_DIRECTORY ${target} PROPERTY ${property})
        set_property(TARGET ${name} APPEND PROPERTY ${property} "${value}")
    endforeach()
    get_property(flags SOURCE "${file}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_FLAGS)

    # accel_add_kernels may have been called in another folder than the target's.
    get_property(home TARGET ${target} PROPERTY BINARY_DIR)
    get_property(here TARGET ${name} PROPERTY BINARY_DIR)
    if(NOT home STREQUAL here)
        get_directory_property(value DIRECTORY "${home}" COMPILE_DEFINITIONS)
        set_property(TARGET ${name} APPEND PROPERTY COMPILE_DEFINITIONS "${value}")
        get_directory_property(value DIRECTORY "${home}" DEFINITION CMAKE_CXX_FLAGS)
        string(PREPEND flags "${value} ")
    endif()
    set_property(TARGET ${name} APPEND_STRING PROPERTY COMPILE_FLAGS " ${flags}")

    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(SHARED|MODULE)_LIBRARY$")
        get_target_property(symbol ${target} DEFINE_SYMBOL)
        if(symbol STREQUAL "symbol-NOTFOUND")
            string(MAKE_C_IDENTIFIER "${target}_EXPORTS" symbol)
        endif()
        target_compile_definitions(${name} PRIVATE ${symbol})
    endif()

    accel_follow_precompiled_header(${name} ${target})

    # No warning is shown for a system header.
    accel_linked_targets(${target} linked)
    foreach(library IN LISTS linked)
        get_property(is_imported TARGET ${library} PROPERTY IMPORTED)
        set(property INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
        if(is_imported)
            set(property INTERFACE_INCLUDE_DIRECTORIES)
        endif()
        set_property(TARGET ${name} APPEND PROPERTY ACCEL_SYSTEM_FOLDERS
            "$<TARGET_PROPERTY:${library},${property}>")
    endforeach()
endfunction()

# kernels.cpp.in includes the header in which CMake lists a target's precompiled headers.
function(accel_follow_precompiled_header name target)
    get_property(is_disabled TARGET ${target} PROPERTY DISABLE_PRECOMPILE_HEADERS)
    if(is_disabled)
        return()
    endif()
    get_property(owner TARGET ${target} PROPERTY PRECOMPILE_HEADERS_REUSE_FROM)
    if(NOT owner)
        set(owner ${target})
    endif()
    get_property(folder TARGET ${owner} PROPERTY BINARY_DIR)
    accel_for_each_configuration("${folder}/CMakeFiles/${owner}.dir" folder)
    target_compile_definitions(${name} PRIVATE
        "$<$<BOOL:$<TARGET_PROPERTY:${owner},PRECOMPILE_HEADERS>>:\
ACCEL_DETAIL_PRECOMPILED_HEADER=\"${folder}/cmake_pch.hxx\">")
endfunction()

# Makes `name` wait for the targets that may generate a header that the kernels include. Static
# libraries may link each other, and one that needs `target` counts only with its own dependencies.
function(accel_follow_dependencies name target)
    get_property(needed TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
    accel_linked_targets(${target} linked)
    list(FILTER linked EXCLUDE REGEX "^accel(::|_)")
    foreach(library IN LISTS linked)
        accel_linked_targets(${library} theirs)
        if(target IN_LIST theirs)
            get_property(added TARGET ${library} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
            list(APPEND needed ${added})
        else()
            list(APPEND needed ${library})
        endif()
    endforeach()
    foreach(dependency IN LISTS needed)
        if(TARGET "${dependency}")
            get_property(is_ours TARGET ${dependency} PROPERTY ACCEL_LINKS_KERNELS)
            if(NOT is_ours)
                add_dependencies(${name} ${dependency})
            endif()
        endif()
    endforeach()
endfunction()

# A folder of its own for each configuration, where one build has several.
function(accel_for_each_configuration folder result)
    get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
    if(multi_config)
        string(APPEND folder "/$<CONFIG>")
    endif()
    set(${result} "${folder}" PARENT_SCOPE)
endfunction()
