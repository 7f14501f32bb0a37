# Embeds kernels/foreign.cu in every format that the installed compilers can write. The definitions
# tell module_test.cpp which there are.
set(foreign_source "${CMAKE_CURRENT_SOURCE_DIR}/kernels/foreign.cu")

function(conformance_embed name)
    set(image "${CMAKE_CURRENT_BINARY_DIR}/foreign_${name}")
    add_custom_command(OUTPUT "${image}"
        COMMAND ${ARGN} "${foreign_source}" -o "${image}"
        DEPENDS "${foreign_source}"
        VERBATIM)
    accel_add_kernels(conformance PREBUILT foreign_${name} "${image}")
endfunction()

set(formats)
if(ACCEL_HAS_CUDA)
    set(nvcc_codes "")
    if(ACCEL_NVCC)
        execute_process(COMMAND "${ACCEL_NVCC}" --list-gpu-code OUTPUT_VARIABLE nvcc_codes)
    endif()
    list(APPEND formats CONFORMANCE_PTX)
    if(nvcc_codes MATCHES "sm_120")
        list(APPEND formats CONFORMANCE_NVCC)
        conformance_embed(ptx "${ACCEL_NVCC}" -ptx -arch=sm_75)
        conformance_embed(sm_90 "${ACCEL_NVCC}" -cubin -arch=sm_90)
        conformance_embed(sm_120 "${ACCEL_NVCC}" -cubin -arch=sm_120)
        conformance_embed(relocatable "${ACCEL_NVCC}" -cubin -arch=sm_90 -rdc=true)
        conformance_embed(fatbin "${ACCEL_NVCC}" -fatbin
            -gencode arch=compute_75,code=compute_75 -gencode arch=compute_75,code=sm_90)
        conformance_embed(debug "${ACCEL_NVCC}" -ptx -arch=sm_75 -G)
        conformance_embed(nvcc_object "${ACCEL_NVCC}" -c -arch=compute_75)
    else()
        conformance_embed(ptx "${ACCEL_CLANG}" -x cuda -nocudainc -nocudalib --cuda-device-only
            --cuda-gpu-arch=sm_75 --cuda-feature=+ptx78 -O2 -w -S)
    endif()
endif()

if(ACCEL_HAS_HIP)
    set(amd "${ACCEL_CLANG}" -nogpuinc -nogpulib -O2 -w -mcode-object-version=4)
    set(hip ${amd} -x hip --cuda-device-only)
    set(both --offload-arch=gfx942 --offload-arch=gfx1100)
    # Clang runs the bundler as a separate program, which is packaged separately.
    execute_process(COMMAND ${hip} ${both} /dev/null -o "${CMAKE_CURRENT_BINARY_DIR}/probe"
        RESULT_VARIABLE cannot_bundle OUTPUT_QUIET ERROR_QUIET)
    if(NOT cannot_bundle)
        list(APPEND formats CONFORMANCE_HIP)
        conformance_embed(gfx1100 ${hip} --no-gpu-bundle-output --offload-arch=gfx1100)
        conformance_embed(gfx942 ${hip} --no-gpu-bundle-output --offload-arch=gfx942)
        conformance_embed(bundle ${hip} ${both})
        conformance_embed(hip_object ${amd} -x hip -c ${both})
        set(foreign_source "${CMAKE_CURRENT_SOURCE_DIR}/kernels/required.cl")
        foreach(processor gfx1100 gfx942)
            conformance_embed(required_${processor} ${amd} --target=amdgcn-amd-amdhsa
                -mcpu=${processor})
        endforeach()
    endif()
endif()
target_compile_definitions(conformance PRIVATE ${formats})
