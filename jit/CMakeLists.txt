if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" OR CMAKE_CROSSCOMPILING)
    if(ACCEL_BUILD_JIT OR ACCEL_BUILD_PYTHON)
        message(FATAL_ERROR "accel::jit and the Python package need a native build for x86-64.")
    endif()
    return()
endif()
accel_find_llvm(cuda)

function(accel_write_jit_settings)
    set(CMAKE_CXX_COMPILER_ID Clang)
    accel_cpu_form_flags(cpu_flags)
    string(APPEND cpu_flags " -fPIC -fvisibility=hidden -DACCEL_DETAIL_KERNEL_PASS"
        " -ffunction-sections -fdata-sections -g -fstandalone-debug")
    string(REPLACE " " "\", \"" cpu_flags "${cpu_flags}")
    set(is_instrumented false)
    if(CMAKE_CXX_FLAGS MATCHES "-fsanitize|coverage|-fprofile")
        set(is_instrumented true)
    endif()
    configure_file(src/settings.hpp.in settings.hpp @ONLY)
endfunction()
accel_write_jit_settings()

set(home "${CMAKE_CURRENT_BINARY_DIR}/home")
set(home_destination "")
set(home_component Unspecified)
if(SKBUILD)
    set(home_destination accel/jit)
    set(home_component python)
elseif(ACCEL_INSTALL)
    set(home_destination "${CMAKE_INSTALL_LIBEXECDIR}/accel/jit")
endif()
include(Home.cmake)

add_library(accel_jit STATIC
    src/build.cpp src/cache.cpp src/files.cpp src/inputs.cpp src/jit.cpp src/step.cpp
    src/toolchain.cpp)
add_library(accel::jit ALIAS accel_jit)
set_target_properties(accel_jit PROPERTIES EXPORT_NAME jit)
target_include_directories(accel_jit
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(accel_jit PUBLIC
    "$<BUILD_INTERFACE:ACCEL_DETAIL_JIT_HOME=\"${home}\">"
    "$<INSTALL_INTERFACE:ACCEL_DETAIL_JIT_HOME=\"$<INSTALL_PREFIX>/${home_destination}\">")
target_link_libraries(accel_jit
    PUBLIC accel::core PRIVATE $<BUILD_INTERFACE:accel_internal> ${CMAKE_DL_LIBS})
# It only starts programs and reads files.
target_compile_options(accel_jit PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
add_dependencies(accel_jit accel_jit_home)
accel_unify(accel_jit)
if(NOT ACCEL_INSTALL AND NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(accel_jit PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
