# Builds accel-cc, unless one that fits ACCEL_CLANG is at hand.
include_guard(GLOBAL)

# Adds the target accel_cc, once, and sets ACCEL_CC_PROGRAM. The program runs on the machine that
# builds, so it takes none of the project's flags, sanitizers or toolchain.
function(accel_add_compiler)
    if(TARGET accel_cc)
        return()
    endif()
    if(ACCEL_BUILT_CC)
        set(ACCEL_CC_PROGRAM "${ACCEL_BUILT_CC}" CACHE INTERNAL "")
        add_custom_target(accel_cc)
        return()
    endif()
    set(folder "${CMAKE_BINARY_DIR}/accel_compiler")
    set(ACCEL_CC_PROGRAM "${folder}/accel-cc" CACHE INTERNAL "")

    # Reading LLVM's headers takes most of the time, so all the sources are one unit.
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${ACCEL_COMPILER_SOURCE_DIR}"
        "${ACCEL_COMPILER_SOURCE_DIR}/*.cpp")
    list(TRANSFORM sources REPLACE ".+" "#include \"\\0\"\n")
    string(CONCAT unit ${sources})
    file(CONFIGURE OUTPUT "${folder}/accel-cc.cpp" CONTENT "${unit}")

    foreach(question includedir libdir libs system-libs)
        execute_process(COMMAND "${ACCEL_LLVM_DIR}/llvm-config" --${question}
            OUTPUT_VARIABLE ${question} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    endforeach()
    separate_arguments(libraries UNIX_COMMAND "${libs} ${system-libs}")
    separate_arguments(compiler_arguments UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    set(compiler "${CMAKE_CXX_COMPILER}" ${compiler_arguments})
    if(CMAKE_CROSSCOMPILING)
        set(compiler "${ACCEL_CLANG}")
    endif()
    set(warnings -w)
    if(ACCEL_WARNINGS_AS_ERRORS)
        set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers -Werror)
    endif()
    add_custom_command(OUTPUT "${ACCEL_CC_PROGRAM}"
        BYPRODUCTS "${folder}/accel-cc.o"
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compiler} -std=c++20 -fno-rtti ${warnings}
            "-I${ACCEL_COMPILER_SOURCE_DIR}" "-I${ACCEL_FORMAT_INCLUDE_DIR}" "-isystem${includedir}"
            -MD -MF "${folder}/accel-cc.d" -MQ "${ACCEL_CC_PROGRAM}"
            -c "${folder}/accel-cc.cpp" -o "${folder}/accel-cc.o"
        COMMAND ${compiler} "${folder}/accel-cc.o" -s "-L${libdir}" "-Wl,-rpath,${libdir}"
            ${libraries} -o "${ACCEL_CC_PROGRAM}"
        DEPENDS "${folder}/accel-cc.cpp"
        DEPFILE "${folder}/accel-cc.d"
        COMMENT "Building accel-cc with LLVM ${ACCEL_LLVM_RELEASE}"
        VERBATIM)
    add_custom_target(accel_cc DEPENDS "${ACCEL_CC_PROGRAM}")
endfunction()
