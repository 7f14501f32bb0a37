# The libraries that accel is built on, each with the package to install when it is missing.

macro(accel_find_package name debian_package)
    find_package(${name} ${ARGN} CONFIG QUIET)
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "accel needs ${name} ${ARGN}. Install it (on Debian and Ubuntu: "
                            "${debian_package}), or add its prefix to CMAKE_PREFIX_PATH.")
    endif()
endmacro()

find_package(Threads REQUIRED)
accel_find_package(Boost libboost-dev 1.74)
accel_find_package(fmt libfmt-dev 9)
