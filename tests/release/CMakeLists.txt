# A program written against a release keeps working in every later one. Each commit named here has
# its examples and its tests of the public API built, unchanged, against this build's package.
set(releases
    eee00e1
)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# The release's project gets this build's tools and stand-in drivers.
set(options "-G${CMAKE_GENERATOR}")
foreach(variable CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS ACCEL_CLANG
        ACCEL_CUDA_INCLUDE_DIR ACCEL_LIBDEVICE ACCEL_NVCC ACCEL_HIP_INCLUDE_DIR ACCEL_OCML
        ACCEL_STANDIN_CUDA_DIR ACCEL_STANDIN_HIP5_DIR ACCEL_STANDIN_HIP6_DIR)
    if(${variable})
        string(REPLACE ";" "$<SEMICOLON>" value "${${variable}}")
        list(APPEND options "-D${variable}=${value}")
    endif()
endforeach()

foreach(release IN LISTS releases)
    if(ACCEL_INSTALL AND ACCEL_HAS_CPU)
        add_test(NAME release.${release}
            COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/release_test.py" ${release}
                "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/${release}"
                ${options})
    else()
        add_test(NAME release.${release}
            COMMAND sh -c "echo 'skipped: it needs ACCEL_INSTALL and the CPU backend' && exit 77")
    endif()
    # The cost makes it start early, because its tests run one at a time.
    set_tests_properties(release.${release} PROPERTIES
        LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 1800 COST 200)
endforeach()
