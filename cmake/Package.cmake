# The relocatable package for find_package(accel), and CPack's .deb and tarball of it.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/accel")
set(runtime_dir "${CMAKE_INSTALL_DATADIR}/accel/device-lib")
set(compiler_dir "${CMAKE_INSTALL_DATADIR}/accel/compiler")
set(python_dir "${CMAKE_INSTALL_DATADIR}/accel/python")
set(program_dir "${CMAKE_INSTALL_LIBEXECDIR}/accel")

install(TARGETS accel_core accel_algorithms EXPORT accel
    INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
if(TARGET accel_jit)
    install(TARGETS accel_jit EXPORT accel)
    install(DIRECTORY jit/include/ TYPE INCLUDE)
endif()
install(DIRECTORY python/src/ DESTINATION "${python_dir}")
set(cuda_headers_dir "${CMAKE_INSTALL_DATADIR}/accel/cuda-headers")
install(TARGETS accel_cuda_headers EXPORT accel INCLUDES DESTINATION "${cuda_headers_dir}")
install(DIRECTORY "${ACCEL_CUDA_HEADERS_DIR}/" DESTINATION "${cuda_headers_dir}")
install(EXPORT accel NAMESPACE accel:: FILE accelTargets.cmake DESTINATION "${package_dir}")
install(DIRECTORY format/include/ core/include/ device-lib/include/ algorithms/include/
    TYPE INCLUDE)
install(DIRECTORY device-lib/src/ DESTINATION "${runtime_dir}")
install(DIRECTORY cmake/kernels DESTINATION "${package_dir}")
install(DIRECTORY compiler/ DESTINATION "${compiler_dir}" PATTERN CMakeLists.txt EXCLUDE)
if(ACCEL_HAS_CUDA OR ACCEL_HAS_HIP)
    accel_add_compiler()
    add_custom_target(accel_cc_for_package ALL)
    add_dependencies(accel_cc_for_package accel_cc)
    install(PROGRAMS "${ACCEL_CC_PROGRAM}" DESTINATION "${program_dir}" RENAME accel-cc)
endif()
install(FILES LICENSE TYPE DOC)

if(TARGET accel_tool)
    file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    if(BUILD_SHARED_LIBS)
        set_target_properties(accel_tool PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
    endif()
    install(TARGETS accel_tool)
endif()

set(needs_boost_context 0)
if(ACCEL_HAS_CPU AND NOT BUILD_SHARED_LIBS)
    set(needs_boost_context 1)
endif()
accel_code_object_version(code_object)
configure_package_config_file(cmake/accelConfig.cmake.in package/accelConfig.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR runtime_dir compiler_dir python_dir program_dir)
write_basic_package_version_file(package/accelConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES
    "${PROJECT_BINARY_DIR}/package/accelConfig.cmake"
    "${PROJECT_BINARY_DIR}/package/accelConfigVersion.cmake"
    cmake/BoostContext.cmake
    DESTINATION "${package_dir}")

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

# Adds to `depends` the package that holds each file. Names differ between distributions, and a
# tool that no package installed must not become a dependency that apt cannot meet.
function(accel_depend_on_owners)
    foreach(file IN LISTS ARGN)
        file(REAL_PATH "${file}" file)
        execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owner ERROR_QUIET)
        if(owner MATCHES "(^|\n)([a-z0-9][a-z0-9.+-]+)[:,]")
            list(APPEND depends ${CMAKE_MATCH_2})
        endif()
    endforeach()
    list(REMOVE_DUPLICATES depends)
    set(depends ${depends} PARENT_SCOPE)
endfunction()

set(depends cmake g++ libboost-dev)
if(needs_boost_context)
    list(APPEND depends libboost-context-dev)
endif()
if(ACCEL_HAS_CUDA OR ACCEL_HAS_HIP)
    accel_depend_on_owners("${ACCEL_LLVM_DIR}/clang++" "${ACCEL_LLVM_DIR}/llvm-link")
endif()
if(ACCEL_HAS_CUDA)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS nvidia-cuda-toolkit)
endif()
if(ACCEL_HAS_HIP)
    accel_depend_on_owners("${ACCEL_LLVM_DIR}/ld.lld" "${ACCEL_OCML}")
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "the accel authors")
set(CPACK_PACKAGE_DESCRIPTION "The library, its headers, the device library and the CMake package.")
set(CPACK_PACKAGE_FILE_NAME "accel-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_NAME libaccel-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
include(CPack)
