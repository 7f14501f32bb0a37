# Builds one kernel file for one GPU: cmake -DSTEM=<folder>/<architecture> -P BuildImage.cmake
#
# Reads <STEM>.cmake. Writes the image, <STEM>.uses with the services that it can reach, and the
# depfile <STEM>.d. The optimised LLVM IR stays in <STEM>.ll.
cmake_minimum_required(VERSION 3.22...3.31)
include("${STEM}.cmake")

function(fail)
    string(CONCAT text ${ARGN})
    message(NOTICE "${file}: error: ${text}")
    message(FATAL_ERROR "The kernels could not be built for ${architecture}.")
endfunction()

function(run)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "${file} could not be built for ${architecture} (${failed}).")
    endif()
endfunction()

function(compile)
    # A standard folder must keep its place, after the C++ library that wraps its headers.
    list(REMOVE_ITEM includes "" ${implicit_includes})
    list(TRANSFORM includes PREPEND -I)
    list(REMOVE_ITEM definitions "")
    list(TRANSFORM definitions PREPEND -D)
    separate_arguments(host_flags UNIX_COMMAND "${host_flags}")
    list(APPEND host_flags ${host_options})
    list(FILTER host_flags INCLUDE REGEX "^-[DUI].")
    if("${standard};${language_features}" MATCHES "(^|cxx_std_)(2[3-9])")
        list(APPEND flags -std=gnu++${CMAKE_MATCH_2})
    endif()
    separate_arguments(user_flags UNIX_COMMAND "${user_flags}")
    run(${clang} ${flags} ${definitions} ${includes} ${host_flags} -U_FORTIFY_SOURCE
        -fno-builtin-printf ${user_flags} -include "${prelude}"
        -MD -MF "${STEM}.d" -MQ "${STEM}.uses" "${file}" -o "${STEM}.bc")
endfunction()

# Only the entries stay visible, so whatever no kernel reaches is dropped before it is optimised.
function(link_and_optimise)
    run("${llvm}/llvm-link" --only-needed --suppress-warnings "${STEM}.bc" ${libraries}
        -o "${STEM}.linked.bc")
    run("${llvm}/opt" -mcpu=${processor} -mattr=${features} "-passes=internalize,globaldce,default<O3>"
        "-internalize-public-api-list=${entry_prefix}*" "${STEM}.linked.bc" -S -o "${STEM}.ll")
    file(REMOVE "${STEM}.bc" "${STEM}.linked.bc")
endfunction()

function(check_complete)
    string(REGEX MATCHALL "\ndeclare [^@\n]*@[^(\n]+" functions "${ir}")
    string(REGEX MATCHALL "\n@[^ \n]+ = extern(al|_weak) " variables "${ir}")
    set(missing ${functions} ${variables})
    list(TRANSFORM missing REPLACE "^[^@]*@\"?([^ \"]+).*" "\\1")
    list(FILTER missing EXCLUDE REGEX "^(llvm\\.|accel_dynamic_shared$)")
    if(missing)
        execute_process(COMMAND "${llvm}/llvm-cxxfilt" ${missing} OUTPUT_VARIABLE names)
        string(REGEX REPLACE "([^\n]+)" "    \\1" names "${names}")
        fail("its kernels use what has no definition on a GPU:\n${names}"
             "Define it in the kernel file or a header that it includes. Files, streams, threads "
             "and other services of the operating system exist only on the host.")
    endif()
    if(ir MATCHES "\n@llvm\\.global_[cd]tors = [a-z_ ()0-9]*\\[[1-9]")
        fail("a global variable needs a constructor at run time, and a GPU runs none. Make it "
             "constexpr or constinit, pass it as an argument, or put it behind `#if ACCEL_HOST`.")
    endif()
endfunction()

# HIP refuses a kernel that asks for a hostcall buffer on a host without PCIe atomics, and sets up
# a heap for one that asks for it. LLVM asks for both whenever it cannot prove them unused.
function(set_amd_attributes variable)
    set(line "${${variable}}")
    string(REGEX MATCH " #[0-9]+" group "${line}")
    string(REGEX MATCH "\nattributes${group} = { ([^\n]*) }" match "${ir}")
    set(attributes "${CMAKE_MATCH_1} \"uniform-work-group-size\"=\"true\"")
    foreach(service hostcall-ptr heap-ptr default-queue completion-action multigrid-sync-arg)
        string(APPEND attributes " \"amdgpu-no-${service}\"")
    endforeach()
    if(line MATCHES "${bounded_tag}")
        set(bound ${CMAKE_MATCH_1})
        string(REGEX REPLACE "\"amdgpu-(flat-work-group-size|waves-per-eu)\"=\"[0-9,]+\"" ""
            attributes "${attributes}")
        string(APPEND attributes " \"amdgpu-flat-work-group-size\"=\"1,${bound}\"")
    endif()
    string(REPLACE "${group}" " ${attributes}" line "${line}")
    set(${variable} "${line}" PARENT_SCOPE)
endfunction()

# The entry of a static function is internal, and a driver would not find it.
function(export_entries)
    string(REGEX MATCHALL "\ndefine [^@\n]*@\"?${entry_prefix}[^\n]*" entries "${ir}")
    foreach(entry IN LISTS entries)
        string(REGEX REPLACE
            "^\ndefine ((internal|linkonce_odr|weak_odr|dso_local|hidden|protected) )*"
            "\ndefine protected " exported "${entry}")
        if(architecture MATCHES "^gfx")
            set_amd_attributes(exported)
        endif()
        string(REPLACE "${entry}" "${exported}" ir "${ir}")
    endforeach()
    # This list kept them alive so far. Left in, it makes the PTX declare each entry twice.
    string(REGEX REPLACE "\n@llvm\\.(compiler\\.)?used = [^\n]*" "" ir "${ir}")
    file(WRITE "${STEM}.ll" "${ir}")
endfunction()

# Gives each small entry that has a Span its twin: see accel/detail/registry.hpp. Sets has_twins.
function(add_twins)
    set(marker "@accel_holds_in_bounds\\(")
    string(REGEX REPLACE "\n[^\n]*${marker}i1 [a-z ]*true\\)[^\n]*" "" ir "${ir}")
    set(twins "")
    string(REGEX MATCHALL "\ndefine [^@\n]*@${entry_prefix}[^(\n]*" heads "${ir}")
    foreach(head IN LISTS heads)
        string(FIND "${ir}" "${head}(" start)
        string(SUBSTRING "${ir}" ${start} ${max_twin_bytes} text)
        string(FIND "${text}" "\n}\n" length)
        string(SUBSTRING "${text}" 0 ${length} text)
        if(length LESS 0 OR NOT text MATCHES "${marker}")
            continue()
        endif()
        string(REPLACE "${head}(" "${head}_in_bounds(" text "${text}")
        string(REGEX REPLACE "${marker}i1 [a-z ]*(%[^)]+|false)\\)[^\n]*" "@llvm.assume(i1 \\1)"
            text "${text}")
        set(register "= [^\n]*@llvm\\.nvvm\\.read\\.ptx\\.sreg\\.")
        string(REGEX REPLACE "${register}(tid|ctaid)\\.[yz][^\n]*" "= add i32 0, 0" text "${text}")
        string(REGEX REPLACE "${register}n(tid|ctaid)\\.[yz][^\n]*" "= add i32 0, 1" text "${text}")
        string(REPLACE " comdat " " " text "${text}")
        # Before LLVM 20 it is metadata that marks a kernel.
        string(REGEX REPLACE "^\ndefine [^@\n]*@" "\ndefine protected ptx_kernel void @" text "${text}")
        string(APPEND twins "${text}\n}\n")
    endforeach()
    string(REGEX REPLACE "\n[^\n]*${marker}[^\n]*" "" ir "${ir}")
    if(twins AND NOT ir MATCHES "\ndeclare void @llvm\\.assume")
        string(APPEND twins "declare void @llvm.assume(i1)\n")
    endif()
    set(ir "${ir}${twins}" PARENT_SCOPE)
    string(COMPARE NOTEQUAL "${twins}" "" has_twins)
    set(has_twins ${has_twins} PARENT_SCOPE)
endfunction()

function(generate_code)
    if(has_twins)
        run("${llvm}/opt" -mcpu=${processor} -mattr=${features}
            "-passes=instsimplify,gvn,simplifycfg,adce" "${STEM}.ll" -S -o "${STEM}.ll")
    endif()
    set(llc "${llvm}/llc" -O3 -mcpu=${processor} -mattr=${features} "${STEM}.ll")
    if(architecture MATCHES "^gfx")
        run(${llc} -filetype=obj -relocation-model=pic -o "${STEM}.o")
        run("${llvm}/ld.lld" -shared --no-undefined "${STEM}.o" -o "${STEM}.hsaco")
        file(REMOVE "${STEM}.o")
        return()
    endif()
    run(${llc} -o "${STEM}.ptx")
    file(READ "${STEM}.ptx" ptx)
    string(REGEX REPLACE "\\.entry [^(]*${bounded_tag}[^)]*\\)" "\\0\n.maxntid \\1, 1, 1"
        ptx "${ptx}")
    file(WRITE "${STEM}.ptx" "${ptx}")
    if(ptxas)
        # Its one usual warning, that recursion leaves the stack's size unknown, is a setting here.
        run("${ptxas}" -arch=${architecture} --disable-warnings "${STEM}.ptx" -o "${STEM}.cubin")
    endif()
endfunction()

# These functions of the device library are never inlined, so they remain if a kernel reaches them.
function(write_uses)
    set(uses 0)
    if(ir MATCHES "\ndefine [^@\n]*@[^(\n]*end_text")
        string(APPEND uses " | accel::detail::uses_text")
    endif()
    if(ir MATCHES "\ndefine [^@\n]*@[^(\n]*heap_(allocate|free)")
        string(APPEND uses " | accel::detail::uses_heap")
    endif()
    if(ir MATCHES "accel awaits earlier work")
        string(APPEND uses " | accel::detail::orders_itself")
    endif()
    file(WRITE "${STEM}.uses" "${uses}\n")
endfunction()

# See accel/detail/registry.hpp.
set(entry_prefix _ZN5accel6detail5EntryI)
set(bounded_tag "8EntryTagILm[0-9]+ELj([1-9][0-9]*)E")
# Of IR. A larger kernel gains too little to be worth compiling twice.
set(max_twin_bytes 16000)

compile()
link_and_optimise()
file(READ "${STEM}.ll" ir)
if(architecture MATCHES "^sm_")
    add_twins()
endif()
check_complete()
export_entries()
generate_code()
write_uses()
