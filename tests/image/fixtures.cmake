# Builds kernels.cu in every format that the installed compilers can write.
#
# The target accel_image_fixtures lists the files in its properties PTX, BINARIES, BUNDLES and
# HOSTS. Where a group cannot be built, no_<group>_fixtures says why.
set(fixtures "${CMAKE_CURRENT_BINARY_DIR}/fixtures")
set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
file(MAKE_DIRECTORY "${fixtures}")

set(fixtures_PTX
    "${CMAKE_CURRENT_SOURCE_DIR}/declarations.ptx" "${CMAKE_CURRENT_SOURCE_DIR}/required.ptx")
set(fixtures_BINARIES)
set(fixtures_BUNDLES)
set(fixtures_HOSTS)

macro(accel_fixture kind name)
    add_custom_command(OUTPUT "${fixtures}/${name}"
        COMMAND ${ARGN} "${fixture_source}" -o "${fixtures}/${name}"
        DEPENDS "${fixture_source}" "${CMAKE_CURRENT_SOURCE_DIR}/without_sdk.cuh"
        VERBATIM)
    list(APPEND fixtures_${kind} "${fixtures}/${name}")
endmacro()

# Joins <prefix>.o and <prefix>_second.o into a shared library, a program and a static library.
# Nothing runs them, so the calls into the vendor's runtime stay undefined.
macro(accel_linked_fixtures prefix)
    set(objects "${fixtures}/${prefix}.o" "${fixtures}/${prefix}_second.o")
    set(linked "${fixtures}/${prefix}.so" "${fixtures}/${prefix}.exe" "${fixtures}/${prefix}.a")
    add_custom_command(OUTPUT ${linked}
        COMMAND "${CMAKE_CXX_COMPILER}" -shared ${objects} -o ${prefix}.so
        COMMAND "${CMAKE_CXX_COMPILER}" -static -nostdlib -Wl,-e,0,--unresolved-symbols=ignore-all
                ${objects} -o ${prefix}.exe
        COMMAND "${CMAKE_AR}" rc ${prefix}.a ${objects}
        DEPENDS ${objects}
        WORKING_DIRECTORY "${fixtures}"
        VERBATIM)
    list(APPEND fixtures_HOSTS ${linked})
endmacro()

set(nvcc_version 0)
if(ACCEL_NVCC)
    execute_process(COMMAND "${ACCEL_NVCC}" --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9.]+)")
        set(nvcc_version "${CMAKE_MATCH_1}")
    endif()
endif()
if(nvcc_version VERSION_LESS 12.8)
    set(no_nvcc_fixtures "nvcc 12.8 or later was not found")
else()
    set(several -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80
                -gencode arch=compute_100a,code=sm_100a)
    set(packed -fatbin -arch=sm_90 -Xfatbin=-compress-all)
    accel_fixture(PTX nvcc.ptx "${ACCEL_NVCC}" -ptx -arch=sm_80)
    accel_fixture(PTX debug.ptx "${ACCEL_NVCC}" -ptx -arch=sm_80 -G)
    accel_fixture(BINARIES sm_80.cubin "${ACCEL_NVCC}" -cubin -arch=sm_80)
    accel_fixture(BINARIES sm_90a.cubin "${ACCEL_NVCC}" -cubin -arch=sm_90a)
    accel_fixture(BINARIES relocatable.cubin "${ACCEL_NVCC}" -cubin -arch=sm_90 -rdc=true)
    accel_fixture(BINARIES plain.fatbin "${ACCEL_NVCC}" ${several} --no-compress)
    accel_fixture(BINARIES zstd.fatbin "${ACCEL_NVCC}" ${packed} --compress-mode=size)
    accel_fixture(BINARIES lz4.fatbin "${ACCEL_NVCC}" ${packed} --compress-mode=speed)
    set(object "${ACCEL_NVCC}" -c -Xcompiler=-fPIC)
    accel_fixture(HOSTS nvcc.o ${object} -arch=sm_80)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/imports.cu")
    accel_fixture(HOSTS imports.o ${object} -arch=sm_90 -rdc=true)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/second.cu")
    accel_fixture(HOSTS nvcc_second.o ${object} -arch=sm_90)
    accel_linked_fixtures(nvcc)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/required.ptx")
    accel_fixture(BINARIES required.cubin "${ACCEL_NVCC}" -cubin -arch=sm_90)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
endif()

if(ACCEL_CLANG)
    set(hip "${ACCEL_CLANG}" -x hip -nogpuinc -nogpulib --cuda-device-only -O2 -w)
    set(bare ${hip} --no-gpu-bundle-output)
    set(bundled ${hip} --offload-arch=gfx90a:xnack- --offload-arch=gfx1100)
    # Clang runs the linker and the bundler as separate programs, which are packaged separately.
    execute_process(COMMAND ${bare} --offload-arch=gfx90a /dev/null -o "${fixtures}/probe"
                    RESULT_VARIABLE bare_failed OUTPUT_QUIET ERROR_QUIET)
    execute_process(COMMAND ${bundled} /dev/null -o "${fixtures}/probe"
                    RESULT_VARIABLE bundled_failed OUTPUT_QUIET ERROR_QUIET)
    file(REMOVE "${fixtures}/probe")
endif()

if(NOT ACCEL_CLANG OR bare_failed)
    set(no_clang_fixtures "clang cannot build AMD code objects: install clang-19 and lld-19")
else()
    accel_fixture(PTX clang.ptx "${ACCEL_CLANG}" -x cuda -nocudainc -nocudalib --cuda-device-only
                  --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 -O2 -w -S)
    accel_fixture(BINARIES v4.hsaco ${bare} -mcode-object-version=4
                  --offload-arch=gfx90a:sramecc+:xnack-)
    accel_fixture(BINARIES v5.hsaco ${bare} -mcode-object-version=5 --offload-arch=gfx1100)
    accel_fixture(BINARIES v6.hsaco ${bare} -mcode-object-version=6 --offload-arch=gfx11-generic)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/assembled.s")
    accel_fixture(BINARIES assembled.hsaco "${ACCEL_CLANG}" --target=amdgcn-amd-amdhsa
                  -mcpu=gfx1100 -mcode-object-version=4)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
endif()

if(NOT ACCEL_CLANG OR bundled_failed)
    set(no_bundle_fixtures "clang cannot build offload bundles: install clang-tools-19")
else()
    accel_fixture(BUNDLES plain.hipfb ${bundled})
    accel_fixture(BUNDLES zstd.hipfb ${bundled} --offload-compress)
    set(object "${ACCEL_CLANG}" -x hip -nogpuinc -nogpulib -O2 -w -c -fPIC --offload-arch=gfx1100)
    accel_fixture(HOSTS hip.o ${object} --offload-arch=gfx90a:xnack-)
    accel_fixture(HOSTS hip_rdc.o ${object} -fgpu-rdc)
    set(fixture_source "${CMAKE_CURRENT_SOURCE_DIR}/second.cu")
    accel_fixture(HOSTS hip_second.o ${object} --offload-compress)
    accel_linked_fixtures(hip)
endif()

add_custom_target(accel_image_fixtures
    DEPENDS ${fixtures_PTX} ${fixtures_BINARIES} ${fixtures_BUNDLES} ${fixtures_HOSTS})
set_target_properties(accel_image_fixtures PROPERTIES
    PTX "${fixtures_PTX}" BINARIES "${fixtures_BINARIES}" BUNDLES "${fixtures_BUNDLES}"
    HOSTS "${fixtures_HOSTS}")
