include(fixtures.cmake)

add_executable(accel_image_tests
    amd_test.cpp file_test.cpp fit_test.cpp host_test.cpp names_test.cpp nvidia_test.cpp
    ptx_test.cpp support.cpp)
target_link_libraries(accel_image_tests PRIVATE accel_core accel_internal accel_doctest_main)
target_compile_options(accel_image_tests PRIVATE -O1)
add_dependencies(accel_image_tests accel_image_fixtures)
accel_unify(accel_image_tests)

# Runs the command that follows, or reports the test as skipped if there is a `reason`.
function(accel_image_test name reason)
    if(reason)
        add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}' && exit 77")
    else()
        add_test(NAME ${name} COMMAND ${ARGN})
    endif()
    set_tests_properties(${name} PROPERTIES
        LABELS image
        SKIP_RETURN_CODE 77
        TIMEOUT 300
        WORKING_DIRECTORY "${fixtures}")
endfunction()

configure_file(declarations.ptx "${fixtures}/declarations.ptx" COPYONLY)
configure_file(required.ptx "${fixtures}/required.ptx" COPYONLY)

find_package(Python3 COMPONENTS Interpreter QUIET)
if(NOT Python3_FOUND)
    set(no_tool "Python 3 was not found")
endif()

# Each group is a doctest suite and a class of tool_test.py. "any" needs no GPU compiler.
foreach(group any nvcc clang bundle)
    set(reason "${no_${group}_fixtures}")
    accel_image_test(image.${group} "${reason}" accel_image_tests --test-suite=${group})
    if(TARGET accel_tool)
        accel_image_test(tool.${group} "${reason}${no_tool}" "${Python3_EXECUTABLE}"
            "${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py" $<TARGET_FILE:accel_tool> ${group})
    endif()
endforeach()
