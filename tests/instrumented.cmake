# For CMAKE_PROJECT_accel_INCLUDE. Optimising instrumented code takes longer than it saves in the
# tests. The kernels keep their -O1.
function(accel_do_not_optimise)
    foreach(target IN LISTS ARGN)
        if(TARGET ${target})
            target_compile_options(${target} PRIVATE -O0)
        endif()
    endforeach()
endfunction()
cmake_language(DEFER CALL accel_do_not_optimise accel_core standin_machine)
