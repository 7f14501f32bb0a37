# Each example checks its own result, so running it is its test.
set_property(DIRECTORY PROPERTY LABELS example)

function(skip_example name reason)
    add_test(NAME example.${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
    set_tests_properties(example.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endfunction()

function(test_on_cpu name)
    add_test(NAME example.${name} COMMAND ${ARGN})
    set_tests_properties(example.${name} PROPERTIES ENVIRONMENT ACCEL_DEVICE=cpu TIMEOUT 120)
endfunction()

# The command must exit with status 1 and say `message` on its standard error.
function(test_refusal name message example)
    test_on_cpu(${name} sh -c [[m=$1 && shift && e=$("$@" 2>&1 >/dev/null)
        test $? = 1 && printf '%s\n' "$e" | grep -F -e "$m"]]
        sh "${message}" $<TARGET_FILE:example_${example}> ${ARGN})
endfunction()

test_on_cpu(add example_add 1000003)
test_on_cpu(add.empty example_add 0)
test_on_cpu(println example_println)
test_on_cpu(reduce example_reduce 100003)
test_on_cpu(panic example_panic)
test_on_cpu(hostcall example_hostcall)
test_on_cpu(pipeline example_pipeline 100003)
test_on_cpu(cg example_cg 12)
test_on_cpu(gemm example_gemm 101 72 104)
test_refusal(gemm.odd_size "multiples of 8" gemm 16 20)
test_refusal(add.negative "usage: add [n]" add -1)
test_refusal(reduce.not_a_number "n must be a whole number" reduce 12x)
test_refusal(println.extra_argument "too many arguments" println 1)

if(TARGET example_pathtracer)
    test_on_cpu(pathtracer example_pathtracer 64 36 8)
    test_refusal(pathtracer.bad_path "cannot create missing/a.png" pathtracer 4 4 1 missing/a.png)
    test_on_cpu(particles example_particles 24 400)
    test_refusal(particles.bad_path "cannot write missing/a.png" particles 6 1 missing/a.png)
else()
    foreach(name pathtracer particles)
        skip_example(${name} "stb_image_write.h was not found (libstb-dev)")
    endforeach()
endif()

if(TARGET example_heat_mpi AND MPIEXEC_EXECUTABLE)
    # Open MPI's settings for one small machine or container. Its own leaks are not accel's.
    set(one_machine
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
        OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1 LSAN_OPTIONS=detect_leaks=0)
    foreach(ranks 1 2 4)
        test_on_cpu(heat_mpi.${ranks} "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                    $<TARGET_FILE:example_heat_mpi> 101 40)
        set_property(TEST example.heat_mpi.${ranks} APPEND PROPERTY ENVIRONMENT ${one_machine})
    endforeach()
else()
    skip_example(heat_mpi "MPI was not found (libopenmpi-dev)")
endif()

foreach(name load_module cublas)
    if(TARGET example_${name})
        add_test(NAME example.${name} COMMAND example_${name})
        set_tests_properties(example.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "needs an NVIDIA GPU")
    else()
        skip_example(${name} "it needs the CUDA backend and the CUDA toolkit")
    endif()
endforeach()

# The examples' own AMD code, under the real HIP runtime.
include(../tests/emulator/tests.cmake)
function(test_on_emulator name)
    accel_test_emulated(example.${name}.emulated gfx1100 $<TARGET_FILE:example_${name}> ${ARGN})
endfunction()

test_on_emulator(add 1000)
test_on_emulator(println)
test_on_emulator(reduce 3000)
test_on_emulator(panic)
test_on_emulator(hostcall)
test_on_emulator(pipeline 3000)
test_on_emulator(cg 5)
test_on_emulator(gemm 70 72 104)
if(TARGET example_pathtracer)
    test_on_emulator(pathtracer 32 18 2 emulated.png)
    test_on_emulator(particles 8 3 emulated_particles.png)
endif()
