set(backends ${PROJECT_SOURCE_DIR}/backends)

add_library(standin_test_options INTERFACE)
target_link_libraries(standin_test_options INTERFACE standin_options)
target_include_directories(standin_test_options INTERFACE ${backends}/common)
target_compile_definitions(standin_test_options INTERFACE
    FOREIGN_DIR="${CMAKE_CURRENT_BINARY_DIR}"
    $<$<BOOL:${ACCEL_HAS_CUDA}>:TEST_CUDA>
    $<$<BOOL:${ACCEL_HAS_HIP}>:TEST_HIP>)

# The backends on the stand-ins.

add_executable(standin_test
    backend_test.cpp
    device_test.cpp
    fault_test.cpp
    harness.cpp
    hip_release_test.cpp
    library_test.cpp
    machine_test.cpp
    strictness_test.cpp
    workload.cpp)
accel_add_kernels(standin_test kernels.hpp)
target_link_libraries(standin_test PRIVATE standin_test_options accel_doctest_main)
accel_unify(standin_test)

function(test_on_standins image flags)
    add_custom_command(OUTPUT ${image}
        COMMAND ${ACCEL_CLANG} -O2 -nogpulib ${flags} ${CMAKE_CURRENT_SOURCE_DIR}/foreign.cpp
                -o ${image}
        DEPENDS foreign.cpp
        VERBATIM)
    target_sources(standin_test PRIVATE ${image})
    foreach(name IN LISTS ARGN)
        add_dependencies(standin_test standin_${name})
        string(TOUPPER ${name} upper)
        set(environment
            ACCEL_STANDIN=set:${name}
            LD_LIBRARY_PATH=path_list_prepend:${ACCEL_STANDIN_${upper}_DIR}
            ACCEL_DEVICE=unset:
            ROCM_PATH=unset:
            # Otherwise each of several hundred child processes sleeps a second at exit.
            "TSAN_OPTIONS=string_prepend:atexit_sleep_ms=0 "
            ACCEL_STANDIN_ALLOW_LEAKS=unset:)
        add_test(NAME standin.${name} COMMAND standin_test)
        set_tests_properties(standin.${name} PROPERTIES
            ENVIRONMENT_MODIFICATION "${environment};ACCEL_TEST_SMALL=set:1" TIMEOUT 600)
        # The older drivers get a subset of the newer ones' calls, so a sample of faults will do.
        if(NOT name MATCHES "cuda_old|hip5")
            add_test(NAME standin.${name}.every_fault COMMAND standin_test)
            set_tests_properties(standin.${name}.every_fault PROPERTIES LABELS slow TIMEOUT 1200
                ENVIRONMENT_MODIFICATION "${environment};ACCEL_TEST_SMALL=unset:")
        endif()
    endforeach()
endfunction()

if(ACCEL_HAS_CUDA)
    test_on_standins(foreign.ptx
        "--target=nvptx64-nvidia-cuda;-march=sm_80;--cuda-feature=+ptx78;-S" cuda cuda_old)
endif()
if(ACCEL_HAS_HIP)
    test_on_standins(foreign.hsaco
        "--target=amdgcn-amd-amdhsa;-mcpu=gfx1100;-mcode-object-version=4" hip5 hip6)
endif()

# The backends on the vendors' own libraries.

add_executable(real_library real_library.cpp)
target_link_libraries(real_library PRIVATE standin_test_options)

# Links every name that the backend tries, given after `remedy`, to the one library under test.
function(test_real_library name vendor library remedy)
    if(NOT library)
        skipped_test(real_library.${name} "${remedy}")
        return()
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(MAKE_DIRECTORY ${folder})
    foreach(soname IN LISTS ARGN)
        file(CREATE_LINK ${library} ${folder}/${soname} SYMBOLIC)
    endforeach()
    cmake_path(GET library PARENT_PATH home)
    add_test(NAME real_library.${name} COMMAND real_library ${vendor} ${folder})
    # The vendors' libraries keep what they allocate when they start.
    set_tests_properties(real_library.${name} PROPERTIES
        ENVIRONMENT "LD_LIBRARY_PATH=${folder}:${home};ROCM_PATH=;ASAN_OPTIONS=detect_leaks=0")
endfunction()

if(ACCEL_HAS_CUDA)
    find_library(cuda_stub cuda NO_CACHE NO_DEFAULT_PATH
        PATHS ${ACCEL_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib/stubs lib64/stubs)
    test_real_library(cuda_stub cuda ${cuda_stub} "the CUDA toolkit has no stub" libcuda.so.1)
endif()

if(ACCEL_HAS_HIP)
    set(sonames libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7)
    find_library(first_hip amdhip64 NO_CACHE HINTS ${ACCEL_HIP_INCLUDE_DIR}/../lib)
    test_real_library(hip hip ${first_hip} "libamdhip64 is not installed" ${sonames})

    find_library(second_hip amdhip64 NO_CACHE NO_DEFAULT_PATH
        PATHS ${ACCEL_TEST_HIP_ROOT} PATH_SUFFIXES lib)
    test_real_library(second_hip hip ${second_hip}
        "set ACCEL_TEST_HIP_ROOT to a second HIP release" ${sonames})

    if(ACCEL_TEST_HIP_ROOT AND EXISTS ${ACCEL_TEST_HIP_ROOT}/include/hip/hip_runtime_api.h)
        file(GLOB hip_backend CONFIGURE_DEPENDS ${backends}/hip/*.cpp)
        add_library(second_hip_headers OBJECT EXCLUDE_FROM_ALL ${hip_backend})
        target_link_libraries(second_hip_headers PRIVATE accel_internal accel::core)
        target_include_directories(second_hip_headers PRIVATE ${backends}/common)
        target_include_directories(second_hip_headers SYSTEM PRIVATE
            ${ACCEL_TEST_HIP_ROOT}/include ${ACCEL_MSGPACK_INCLUDE_DIR})
        add_test(NAME real_library.second_hip_headers
            COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target second_hip_headers)
        set_tests_properties(real_library.second_hip_headers PROPERTIES RUN_SERIAL ON)
    else()
        skipped_test(real_library.second_hip_headers
            "set ACCEL_TEST_HIP_ROOT to a second HIP release that has headers")
    endif()
endif()
