# The `accel` package. In the build tree it is laid out in package/, for PYTHONPATH.
accel_find_nanobind(problem)
if(problem)
    message(FATAL_ERROR "ACCEL_BUILD_PYTHON is on, but ${problem}")
endif()

accel_add_python_extension(accel_python _accel package.cpp)
target_link_libraries(accel_python PRIVATE accel::jit accel_internal)
target_link_libraries(accel_python_bindings PRIVATE accel_internal)

set(package "${CMAKE_CURRENT_BINARY_DIR}/package/accel")
set_target_properties(accel_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${package}>")
foreach(file __init__.py _accel.pyi py.typed)
    configure_file(accel/${file} "${package}/${file}" COPYONLY)
endforeach()
file(CREATE_LINK "${PROJECT_BINARY_DIR}/jit/home" "${package}/jit" SYMBOLIC)

if(SKBUILD)
    install(TARGETS accel_python LIBRARY DESTINATION accel COMPONENT python)
endif()
