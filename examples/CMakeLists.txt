# The tests run the examples on the CPU, on NVIDIA, and on the emulator as gfx1100 alone.
if(ACCEL_QUICK_BUILD AND ACCEL_HIP_ARCHITECTURES MATCHES "gfx1100")
    set(ACCEL_HIP_ARCHITECTURES gfx1100)
endif()

# Builds NAME/main.cpp, with the kernels of the files that follow, to examples/NAME.
function(add_example name)
    add_executable(example_${name} ${name}/main.cpp)
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_${name} PRIVATE accel::core)
    target_compile_options(example_${name} PRIVATE
        $<TARGET_PROPERTY:accel_internal,INTERFACE_COMPILE_OPTIONS>)
    if(ACCEL_QUICK_BUILD)
        set_source_files_properties(${name}/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
    endif()
    if(ARGN)
        accel_add_kernels(example_${name} ${ARGN})
    endif()
endfunction()

# The same for one whose main.cpp launches lambdas. They mix int, size_t and float as most code does.
function(add_lambda_example name)
    add_example(${name})
    target_link_libraries(example_${name} PRIVATE accel::algorithms)
    target_compile_options(example_${name} PRIVATE -Wno-conversion)
    accel_add_sources(example_${name} ${name}/main.cpp)
endfunction()

add_example(add add/add.hpp)
add_example(println println/hello.hpp)
add_example(reduce reduce/sum.hpp)
add_example(panic panic/divide.hpp)
add_example(hostcall hostcall/bill.hpp)
add_example(pipeline pipeline/scramble.hpp)
add_example(gemm gemm/gemm.hpp)
# g++ does not know `#pragma unroll`.
target_compile_options(example_gemm PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-unknown-pragmas>)
add_lambda_example(cg)

find_path(ACCEL_STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
mark_as_advanced(ACCEL_STB_INCLUDE_DIR)
if(ACCEL_STB_INCLUDE_DIR)
    add_example(pathtracer pathtracer/render.hpp)
    add_lambda_example(particles)
    foreach(name pathtracer particles)
        target_include_directories(example_${name} SYSTEM PUBLIC "${ACCEL_STB_INCLUDE_DIR}")
    endforeach()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
    add_example(heat_mpi heat_mpi/diffuse.hpp)
    target_link_libraries(example_heat_mpi PRIVATE MPI::MPI_CXX)
endif()

if(ACCEL_HAS_CUDA AND ACCEL_NVCC)
    set(axpy_source "${CMAKE_CURRENT_SOURCE_DIR}/load_module/axpy.cu")
    set(axpy_fatbin "${CMAKE_CURRENT_BINARY_DIR}/axpy.fatbin")
    add_custom_command(
        OUTPUT "${axpy_fatbin}"
        COMMAND "${ACCEL_NVCC}" -fatbin -arch=sm_75 -o "${axpy_fatbin}" "${axpy_source}"
        DEPENDS "${axpy_source}"
        VERBATIM)
    add_example(load_module PREBUILT axpy_fatbin "${axpy_fatbin}")

    find_package(CUDAToolkit QUIET)
    if(TARGET CUDA::cublas)
        add_example(cublas cublas/relu.hpp)
        target_link_libraries(example_cublas PRIVATE CUDA::cublas CUDA::cudart_static)
    endif()
endif()

if(ACCEL_BUILD_TESTS)
    include(tests.cmake)
endif()
