# Each GPU backend includes this file, so a build with neither does not use the dynamic loader.
include_guard(GLOBAL)
target_sources(accel_core PRIVATE ${CMAKE_CURRENT_LIST_DIR}/shared_library.cpp)
target_include_directories(accel_core PRIVATE ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(accel_core PRIVATE ${CMAKE_DL_LIBS})
