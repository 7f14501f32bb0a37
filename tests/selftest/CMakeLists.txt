find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
    add_test(NAME selftest COMMAND "${CMAKE_COMMAND}" -E echo "skipped: it needs Python 3.11")
    set_tests_properties(selftest PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
    return()
endif()
set(command ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/selftest_test.py
    $<TARGET_FILE:accel_tool>)

# Arguments after `device` name a class of selftest_test.py, and give its options.
function(test_selftest name device)
    add_test(NAME selftest.${name} COMMAND ${command} ${ARGN})
    set_tests_properties(selftest.${name} PROPERTIES
        ENVIRONMENT "ACCEL_DEVICE=${device};LSAN_OPTIONS=detect_leaks=0"
        SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

test_selftest(refusing cpu Refusing)
if(ACCEL_HAS_CPU)
    test_selftest(cpu cpu Passing)
endif()
if(ACCEL_HAS_HIP)
    test_selftest(stuck hip Stuck)
endif()

foreach(backend cuda hip)
    if(backend IN_LIST ACCEL_BACKENDS)
        test_selftest(${backend} ${backend} Passing --if-present)
        set_tests_properties(selftest.${backend} PROPERTIES RESOURCE_LOCK ${backend})
    endif()
endforeach()

if(ACCEL_HAS_CUDA)
    test_selftest(cuda_standin cuda Passing)
    set_property(TEST selftest.cuda_standin APPEND PROPERTY ENVIRONMENT
        LD_LIBRARY_PATH=${ACCEL_STANDIN_CUDA_DIR})
endif()

# The command has code for the project's architectures, and not for those of the tests.
get_directory_property(ACCEL_HIP_ARCHITECTURES DIRECTORY ${PROJECT_SOURCE_DIR}/tools
    DEFINITION ACCEL_HIP_ARCHITECTURES)
accel_test_emulated(selftest.gfx1100_emulated gfx1100 ${command} Emulated)
accel_test_emulated(selftest.gfx942_emulated gfx942 ${command} Passing)
