file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/print/*.cpp)
add_library(accel_core ${sources})
add_library(accel::core ALIAS accel_core)
set_target_properties(accel_core PROPERTIES
    EXPORT_NAME core
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

target_compile_features(accel_core PUBLIC cxx_std_20)
target_include_directories(accel_core PUBLIC
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    "$<BUILD_INTERFACE:${ACCEL_DEVICE_LIB_INCLUDE_DIR}>")
target_compile_definitions(accel_core PRIVATE
    ACCEL_HAS_CUDA=$<BOOL:${ACCEL_HAS_CUDA}>
    ACCEL_HAS_HIP=$<BOOL:${ACCEL_HAS_HIP}>
    ACCEL_HAS_CPU=$<BOOL:${ACCEL_HAS_CPU}>)
target_link_libraries(accel_core
    PUBLIC Boost::headers
    PRIVATE $<BUILD_INTERFACE:accel_internal> Threads::Threads ${CMAKE_DL_LIBS})
if(ACCEL_HAS_CPU)
    include("${PROJECT_SOURCE_DIR}/cmake/BoostContext.cmake")
    target_link_libraries(accel_core PRIVATE accel::boost_context)
endif()

add_subdirectory(src/image)
