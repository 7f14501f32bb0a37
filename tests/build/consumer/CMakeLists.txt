# A user's project. The tests copy it out of the checkout, with the sources of examples/add.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

if(ACCEL_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(accel GIT_REPOSITORY "${ACCEL_GIT_URL}" GIT_TAG "${ACCEL_GIT_TAG}")
    FetchContent_MakeAvailable(accel)
elseif(ACCEL_CHECKOUT)
    add_subdirectory("${ACCEL_CHECKOUT}" accel)
else()
    find_package(accel 0.1 REQUIRED)
endif()

if(TARGET accel_doctest_main OR TARGET example_add OR CMAKE_CXX_STANDARD
        OR CMAKE_POSITION_INDEPENDENT_CODE OR NOT TARGET accel::algorithms)
    message(FATAL_ERROR "accel did not add exactly its libraries to this project.")
endif()

add_executable(add main.cpp)
target_link_libraries(add PRIVATE accel::core)
accel_add_kernels(add add.hpp)

# Each of these is built only by the test that is about it.
function(add_program name)
    add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
    target_link_libraries(${name} PRIVATE accel::core)
    accel_add_kernels(${name} ${name}.cpp)
endfunction()

add_program(inherits)
target_include_directories(inherits PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/settings")
target_compile_definitions(inherits PRIVATE "GREETING=\"two words\""
    $<$<COMPILE_LANGUAGE:CXX>:FACTOR=3> $<$<COMPILE_LANGUAGE:C>:FACTOR=0>)

add_program(overflow)
target_compile_options(overflow PRIVATE -g -O1 -fsanitize=address)
target_link_options(overflow PRIVATE -fsanitize=address)

# The tests of the compiler write this folder.
if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/probe")
    add_subdirectory(probe)
endif()

if(Python_EXECUTABLE)
    accel_add_python_module(ops ops.hpp)
    add_executable(compiles compiles.cpp)
    target_link_libraries(compiles PRIVATE accel::jit)
endif()

add_program(debug_containers)
target_compile_definitions(debug_containers PRIVATE _GLIBCXX_DEBUG)

# As a system folder, this comes after accel's own headers and before those of the C library.
set(ACCEL_GPU_FLAGS "-isystem \"${CMAKE_CURRENT_SOURCE_DIR}/glibc_2_41\"")
add_program(new_glibc)
