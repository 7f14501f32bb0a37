# Stand-ins for libcuda and libamdhip64. To run a program on one, put its folder first in
# LD_LIBRARY_PATH. The folders are the cache variables ACCEL_STANDIN_<NAME>_DIR.
if(NOT ACCEL_HAS_CUDA AND NOT ACCEL_HAS_HIP)
    return()
endif()

add_library(standin_options INTERFACE)
target_link_libraries(standin_options INTERFACE accel_internal accel::core ${CMAKE_DL_LIBS})
target_compile_options(standin_options INTERFACE -O1)
target_include_directories(standin_options SYSTEM INTERFACE
    $<$<BOOL:${ACCEL_HAS_CUDA}>:${ACCEL_CUDA_INCLUDE_DIR}>
    $<$<BOOL:${ACCEL_HAS_HIP}>:${ACCEL_HIP_INCLUDE_DIR}>)

function(standin_part name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE standin_options)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# The first of FILES is the soname. The rest are links to it, which shadow every other name
# that the backend tries, so that an installed release is never loaded instead.
function(standin_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;FACADE" "FILES")
    set(target standin_${name})
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/drivers/exports.map)
    list(POP_FRONT arg_FILES soname)
    add_library(${target} SHARED ${arg_SOURCE})
    target_link_libraries(${target} PRIVATE ${arg_FACADE} standin_machine standin_options)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES
        PREFIX "" OUTPUT_NAME ${soname} SUFFIX ""
        LIBRARY_OUTPUT_DIRECTORY $<1:${folder}> LINK_DEPENDS ${exports})
    file(MAKE_DIRECTORY ${folder})
    foreach(link IN LISTS arg_FILES)
        file(CREATE_LINK ${soname} ${folder}/${link} SYMBOLIC)
    endforeach()
    string(TOUPPER ${name} upper)
    set(ACCEL_STANDIN_${upper}_DIR ${folder} CACHE INTERNAL "")
endfunction()

standin_part(standin_machine
    machine/machine.cpp
    machine/memory.cpp
    machine/modules.cpp
    machine/streams.cpp
    machine/twin_engine.cpp
    machine/twins.cpp)
# Twins run on the CPU backend, even in a build that does not offer it.
if(NOT ACCEL_HAS_CPU)
    include(${PROJECT_SOURCE_DIR}/cmake/BoostContext.cmake)
    file(GLOB cpu_backend CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/backends/cpu/*.cpp)
    target_sources(standin_machine PRIVATE ${cpu_backend})
    target_link_libraries(standin_machine PUBLIC accel::boost_context)
endif()
accel_unify(standin_machine)

if(ACCEL_HAS_CUDA)
    standin_part(standin_cuda_facade drivers/cuda.cpp drivers/cuda_jit.cpp drivers/cuda_textures.cpp)
    accel_unify(standin_cuda_facade)
    standin_library(cuda SOURCE drivers/cuda_13.cpp FACADE standin_cuda_facade
        FILES libcuda.so.1)
    standin_library(cuda_old SOURCE drivers/cuda_old.cpp FACADE standin_cuda_facade
        FILES libcuda.so.1)
endif()
if(ACCEL_HAS_HIP)
    standin_part(standin_hip_facade drivers/hip.cpp)
    standin_library(hip5 SOURCE drivers/hip_5.cpp FACADE standin_hip_facade
        FILES libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7)
    standin_library(hip6 SOURCE drivers/hip_6.cpp FACADE standin_hip_facade
        FILES libamdhip64.so.6 libamdhip64.so.7)
endif()

add_subdirectory(tests)
