# Defines accel::boost_context, the static library, so that a program needs no Boost where it runs.
# Boost's own target would make that choice for the whole of a user's project.
if(NOT TARGET accel::boost_context)
    find_library(ACCEL_BOOST_CONTEXT_LIBRARY NAMES libboost_context.a boost_context
        HINTS "${Boost_DIR}/../..")
    mark_as_advanced(ACCEL_BOOST_CONTEXT_LIBRARY)
    if(NOT ACCEL_BOOST_CONTEXT_LIBRARY)
        message(FATAL_ERROR "accel's CPU backend needs Boost.Context. Install it (on Debian and "
                            "Ubuntu: libboost-context-dev), or set ACCEL_BOOST_CONTEXT_LIBRARY.")
    endif()
    add_library(accel::boost_context UNKNOWN IMPORTED GLOBAL)
    set_target_properties(accel::boost_context PROPERTIES
        IMPORTED_LOCATION "${ACCEL_BOOST_CONTEXT_LIBRARY}")
endif()
