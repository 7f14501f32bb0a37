# Writes the part of /sys in which the kernel's driver describes a host with one GPU.
set(gpu_id 4242)
math(EXPR video_memory "8 << 30")
math(EXPR host_memory "16 << 30")
set(topologies ${CMAKE_CURRENT_BINARY_DIR}/topologies)

# A file with a name and a value on each line.
function(write_properties file)
    list(JOIN ARGN " " words)
    string(REGEX REPLACE "([^ ]+ [^ ]+) ?" "\\1\n" lines "${words}")
    file(WRITE ${file}/properties "${lines}")
endfunction()

function(write_host_node folder)
    file(WRITE ${folder}/gpu_id "0\n")
    write_properties(${folder} cpu_cores_count 1 simd_count 0 mem_banks_count 1 caches_count 0
        io_links_count 1 p2p_links_count 0 cpu_core_id_base 0 max_engine_clk_ccompute 3000)
    write_properties(${folder}/mem_banks/0
        heap_type 0 size_in_bytes ${host_memory} flags 0 width 64 mem_clk_max 3200)
    # A link from the host tells HIP that the host can write all of the video memory.
    write_properties(${folder}/io_links/0 type 2 node_from 0 node_to 1 weight 20 flags 3)
endfunction()

function(write_gpu_node folder version pci_id wave_width)
    if(wave_width EQUAL 64)
        set(units simd_count 16 simd_per_cu 4 max_waves_per_simd 8)
    else()
        set(units simd_count 8 simd_per_cu 2 max_waves_per_simd 16)
    endif()
    # Watch points, doorbells of 64 bits, and shared virtual memory.
    math(EXPR capability "0x280 | 0x2000 | 1 << 27")
    set(first_simd 2147487744)
    file(WRITE ${folder}/gpu_id "${gpu_id}\n")
    write_properties(${folder} cpu_cores_count 0 ${units} mem_banks_count 1 caches_count 2
        io_links_count 1 simd_id_base ${first_simd} lds_size_in_kb 64 wave_front_size ${wave_width}
        array_count 1 simd_arrays_per_engine 1 cu_per_simd_array 4 max_slots_scratch_cu 32
        gfx_target_version ${version} vendor_id 4098 device_id ${pci_id} location_id 768
        drm_render_minor 128 num_sdma_engines 2 num_sdma_queues_per_engine 6 num_cp_queues 8
        max_engine_clk_fcompute 2000 fw_version 150 sdma_fw_version 24 capability ${capability}
        unique_id 1 num_xcc 1 num_gws 64)
    write_properties(${folder}/mem_banks/0
        heap_type 1 size_in_bytes ${video_memory} flags 0 width 384 mem_clk_max 1000)
    write_properties(${folder}/io_links/0 type 2 node_from 1 node_to 0 weight 20 flags 1)
    set(cache processor_id_low ${first_simd} cache_line_size 128 type 9)
    write_properties(${folder}/caches/0 ${cache} level 1 size 32)
    write_properties(${folder}/caches/1 ${cache} level 2 size 1024)
endfunction()

# The runtime also reads the host's memory and caches from here.
function(write_numa_node folder)
    math(EXPR kilobytes "${host_memory} >> 10")
    file(WRITE ${folder}/meminfo
        "Node 0 MemTotal: ${kilobytes} kB\nNode 0 MemFree: ${kilobytes} kB\n")
    file(WRITE ${folder}/cpumap "1\n")
    set(names shared_cpu_list shared_cpu_map level type size coherency_line_size
        ways_of_associativity physical_line_partition)
    set(values 0 1 1 Data 32K 64 8 1)
    foreach(name value IN ZIP_LISTS names values)
        file(WRITE ${folder}/cpu0/cache/index0/${name} "${value}\n")
    endforeach()
endfunction()

function(write_topology processor)
    set(sys ${topologies}/${processor}/sys)
    set(kfd ${sys}/devices/virtual/kfd/kfd)
    file(WRITE ${kfd}/topology/generation_id "1\n")
    file(WRITE ${kfd}/topology/system_properties "platform_oem 0\nplatform_id 0\nplatform_rev 0\n")
    write_host_node(${kfd}/topology/nodes/0)
    write_gpu_node(${kfd}/topology/nodes/1 ${ARGN})
    write_numa_node(${sys}/devices/system/node/node0)
    file(MAKE_DIRECTORY ${sys}/class/kfd)
    file(CREATE_LINK ${kfd} ${sys}/class/kfd/kfd SYMBOLIC)
endfunction()

write_topology(gfx1100 110000 29772 32)
write_topology(gfx1201 120001 30032 32)
write_topology(gfx942 90402 29857 64)
# For ROCm 5.2, which knows none of those. Only kernels without a stack run on it.
write_topology(gfx90a 90010 29711 64)
