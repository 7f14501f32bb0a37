# accel_add_python_module(<name> [FAST_MATH] <file>...)
#     Adds the target <name>, a Python module with the kernels of the files and all that launches
#     them. Where it runs, it needs neither a compiler nor the `accel` package.
#
# Whoever includes this sets ACCEL_PYTHON_SOURCE_DIR in the cache.
include_guard(GLOBAL)

# A macro, because nanobind's functions read the variables that finding it sets. It sets `result` to
# what is missing, or to nothing.
macro(accel_find_nanobind result)
    set(${result} "")
    find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
    if(Python_FOUND)
        execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
            OUTPUT_VARIABLE accel_nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        find_package(nanobind 3 QUIET CONFIG HINTS "${accel_nanobind_hint}")
    endif()
    if(NOT Python_FOUND)
        set(${result} "Python 3.10 or newer was not found, with its headers. On Debian and Ubuntu, \
install python3-dev, or set Python_EXECUTABLE.")
    elseif(NOT nanobind_FOUND)
        set(${result} "nanobind 3 was not found. Run: ${Python_EXECUTABLE} -m pip install nanobind")
    endif()
endmacro()

# Each extension has its own copy of accel, and so of the classes and the exceptions.
function(accel_add_python_extension target name source)
    nanobind_add_module(${target} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN accel_${name} "${source}")
    if(NOT TARGET accel_python_bindings)
        file(GLOB sources CONFIGURE_DEPENDS "${ACCEL_PYTHON_SOURCE_DIR}/*.cpp")
        add_library(accel_python_bindings STATIC EXCLUDE_FROM_ALL ${sources})
        target_include_directories(accel_python_bindings PUBLIC "${ACCEL_PYTHON_SOURCE_DIR}")
        target_link_libraries(accel_python_bindings PUBLIC accel::core nanobind-static)
        set_target_properties(accel_python_bindings PROPERTIES
            POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CXX_SCAN_FOR_MODULES OFF
            UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
        target_compile_options(accel_python_bindings PRIVATE
            $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    endif()
    target_link_libraries(${target} PRIVATE accel_python_bindings)
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
endfunction()

function(accel_add_python_module name)
    if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
        message(FATAL_ERROR "accel_add_python_module: '${name}' is no name for a Python module.")
    endif()
    accel_find_nanobind(problem)
    if(problem)
        message(FATAL_ERROR "accel_add_python_module: ${problem}")
    endif()
    accel_find_llvm(cuda)

    set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.kernels/module.cpp")
    accel_add_python_extension(${name} ${name} "${source}")
    accel_check_target(accel_add_python_module ${name} ${ARGN})
    set(has_lambdas FALSE)
    set(is_listed TRUE)
    accel_add_files(accel_add_python_module ${name} ${ARGN})

    get_target_property(anchors ${name} ACCEL_ANCHORS)
    list(TRANSFORM anchors PREPEND "*const " OUTPUT_VARIABLE declarations)
    list(JOIN declarations ", " declarations)
    list(JOIN anchors ", " anchors)
    configure_file("${ACCEL_PYTHON_SOURCE_DIR}/module.cpp.in" "${source}" @ONLY)
endfunction()
