# Each mistake must stop the compiler with a message that says what to do.
set(includes $<TARGET_PROPERTY:accel::core,INTERFACE_INCLUDE_DIRECTORIES>)
set(compile "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only -w
    "-I$<JOIN:$<FILTER:${includes},EXCLUDE,^/usr/include$>,$<SEMICOLON>-I>"
    "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp")

add_test(NAME compile_errors.control COMMAND ${compile} COMMAND_EXPAND_LISTS)

function(expect_message mistake text)
    add_test(NAME compile_errors.${mistake}
        COMMAND ${compile} -DMISTAKE_${mistake} COMMAND_EXPAND_LISTS)
    # Warnings are off, so only an error can show the text.
    set_tests_properties(compile_errors.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "${text}")
endfunction()

expect_message(format_count "the format has more {} than there are arguments")
expect_message(format_type "a float's type is one of")
expect_message(unprintable "this type cannot be printed: define format_as")

# Compilers differ in whether the failed condition comes before or after the message.
function(expect_condition mistake text condition)
    expect_message(${mistake} "${text}.*${condition}|${condition}.*${text}")
endfunction()

# The condition names the argument's position, its type and its parameter's, on one line.
function(expect_argument mistake text position given wanted)
    set(gap "[^\n]*")
    expect_condition(${mistake} "${text}"
        "Position<${position}>, ${gap}Given<${given}${gap}>, ${gap}Wanted<${wanted} ?>")
endfunction()

set(span "accel::Span<float>")
set(no_conversion "this argument does not convert to the kernel.?'s parameter")
expect_argument(argument_type "${no_conversion}" 2 double int)
expect_argument(swapped "${no_conversion}" 1 int ${span})
expect_argument(element_type "element type is not the kernel parameter"
    1 "accel::Buffer<double>" ${span})
expect_argument(const "a const buffer is passed where the kernel may write"
    1 "const accel::Buffer<float>" ${span})
expect_argument(host_container "a kernel cannot reach a host container: pass a buffer"
    1 "std::vector<float" ${span})
expect_condition(argument_count "the kernel takes another number of arguments"
    "given_count_is_wanted<1[UL]*, 2[UL]*>")
expect_message(undeclared "this function is not a kernel: write ACCEL_KERNEL")
