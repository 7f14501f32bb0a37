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
expect_message(argument_type "this argument does not convert to the kernel.?'s parameter")
expect_message(element_type "element type is not the kernel parameter")
expect_message(argument_count "the kernel takes another number of arguments")
expect_message(const "a const buffer is passed where the kernel may write")
expect_message(host_container "a kernel cannot reach a host container: pass a buffer")
expect_message(undeclared "this function is not a kernel: write ACCEL_KERNEL")
