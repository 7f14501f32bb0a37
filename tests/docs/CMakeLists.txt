find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_Interpreter_FOUND)
    set(folders "$<TARGET_PROPERTY:accel_core,INTERFACE_INCLUDE_DIRECTORIES>")
    add_test(NAME docs
        COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/compile_docs.py"
                "${PROJECT_SOURCE_DIR}" "${CMAKE_CXX_COMPILER}"
                "-I$<JOIN:${folders},;-I>" "-I${PROJECT_SOURCE_DIR}/algorithms/include"
                "-I${PROJECT_SOURCE_DIR}/jit/include" "-DACCEL_DETAIL_JIT_HOME=\"\""
        COMMAND_EXPAND_LISTS)
else()
    add_test(NAME docs COMMAND "${CMAKE_COMMAND}" -E echo "skipped: Python 3 was not found")
    set_tests_properties(docs PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endif()
