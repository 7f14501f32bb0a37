if(NOT TARGET accel_python)
    skipped_test(python "ACCEL_BUILD_PYTHON is off")
    return()
endif()
accel_find_nanobind(problem)

# With no GPU's code, and so with the CPU's own list of the kernels.
function(add_built_in_module)
    set(ACCEL_CUDA_ARCHITECTURES "")
    set(ACCEL_HIP_ARCHITECTURES "")
    set(ACCEL_VARIANTS off)
    accel_add_python_module(built_in module/first.hpp module/second.hpp)
endfunction()
add_built_in_module()

set(pytest "${Python_EXECUTABLE}" -B -m pytest -p no:cacheprovider -rs)
add_test(NAME python.cpu COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python.cpu PROPERTIES ENVIRONMENT ACCEL_DEVICE=cpu TIMEOUT 900)
accel_test_emulated(python.gfx1100_emulated gfx1100 ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/hip_test.py")

get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT "ACCEL_CLANG=${ACCEL_CLANG}"
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python/package:$<TARGET_FILE_DIR:built_in>"
    PYTHONDONTWRITEBYTECODE=1)
