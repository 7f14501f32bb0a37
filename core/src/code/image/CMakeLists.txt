# Only headers are needed: msgpack is header-only, and zstd and LZ4 are opened at run time.
function(accel_image_header variable header package)
    find_path(${variable} ${header})
    mark_as_advanced(${variable})
    if(NOT ${variable})
        message(FATAL_ERROR "accel needs <${header}>. Install it (on Debian and Ubuntu: "
                            "${package}), or set ${variable} to the folder that holds it.")
    endif()
    target_include_directories(accel_core SYSTEM PRIVATE "${${variable}}")
endfunction()

accel_image_header(ACCEL_MSGPACK_INCLUDE_DIR msgpack.hpp libmsgpack-cxx-dev)
accel_image_header(ACCEL_ZSTD_INCLUDE_DIR zstd.h libzstd-dev)
accel_image_header(ACCEL_LZ4_INCLUDE_DIR lz4.h liblz4-dev)

target_sources(accel_core PRIVATE
    amd_metadata.cpp
    amd_target.cpp
    bundle.cpp
    code_object.cpp
    cubin.cpp
    decompress.cpp
    elf.cpp
    fatbin.cpp
    file.cpp
    fit.cpp
    host.cpp
    image.cpp
    name_size.cpp
    manifest.cpp
    names.cpp
    ptx.cpp
    ptx_lexer.cpp)
