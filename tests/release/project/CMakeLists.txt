# The top of a tree that holds a release's examples/ and tests/, and none of its library. It gives
# their own CMakeLists.txt files what they expect from above, but with the installed accel.
cmake_minimum_required(VERSION 3.22...3.31)
project(release CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# This tests the interface, so it builds the least that the CPU and the stand-in drivers can run.
set(CMAKE_BUILD_TYPE Release)
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")
set(ACCEL_CUDA_ARCHITECTURES sm_80 CACHE STRING "")
set(ACCEL_HIP_ARCHITECTURES gfx1100 CACHE STRING "")
set(ACCEL_PTXAS "" CACHE FILEPATH "")

find_package(accel REQUIRED)
find_package(doctest CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
include(cmake/Unity.cmake)

foreach(backend cuda hip cpu)
    string(TOUPPER ${backend} upper)
    if(ACCEL_HAS_${upper})
        list(APPEND ACCEL_BACKENDS ${backend})
    endif()
endforeach()

# The tests need only the folder of each stand-in driver, which the build under test has made.
foreach(name cuda hip5 hip6)
    string(TOUPPER ${name} upper)
    add_library(standin_${name} MODULE IMPORTED)
    set_target_properties(standin_${name} PROPERTIES
        IMPORTED_LOCATION "${ACCEL_STANDIN_${upper}_DIR}/${name}")
endforeach()

# Unlike the release's target of this name, it gives no way into accel's sources.
add_library(accel_internal INTERFACE)
target_link_libraries(accel_internal INTERFACE fmt::fmt-header-only)

file(CONFIGURE OUTPUT doctest_main.cpp
    CONTENT "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n")
add_library(accel_doctest_main STATIC "${CMAKE_CURRENT_BINARY_DIR}/doctest_main.cpp")
target_link_libraries(accel_doctest_main PUBLIC doctest::doctest)

set(ACCEL_BUILD_TESTS ON)
enable_testing()
add_subdirectory(examples)
add_subdirectory(tests/conformance)
add_subdirectory(tests/algorithms)
