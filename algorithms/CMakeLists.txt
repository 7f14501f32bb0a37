add_library(accel_algorithms STATIC
    src/box.cpp src/checks.cpp src/lookup/lookup.cpp src/radix/radix_sort.cpp)
add_library(accel::algorithms ALIAS accel_algorithms)
set_target_properties(accel_algorithms PROPERTIES EXPORT_NAME algorithms POSITION_INDEPENDENT_CODE ON)
target_include_directories(accel_algorithms PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(accel_algorithms PUBLIC accel::core)
# On the CPU these kernels run in blocks of one thread, which gain nothing by a variant.
set(ACCEL_DETAIL_NO_CPU_VARIANTS ON)
accel_add_kernels(accel_algorithms include/accel/algorithms/detail/prebuilt.hpp)
# These have no check that a launch could prove. A program links only the files that it uses.
set(ACCEL_VARIANTS off)
accel_add_kernels(accel_algorithms src/lookup/kernels.hpp src/radix/kernels.hpp)
