# What ACCEL_QUICK_BUILD leaves to scripts/test --slow. The examples have their part in their folder.

foreach(folder conformance/hardware differential stress)
    set_property(DIRECTORY ${folder} PROPERTY LABELS slow)
    set_property(DIRECTORY ${folder} PROPERTY EXCLUDE_FROM_ALL ${ACCEL_QUICK_BUILD})
endforeach()
if(TARGET accel-bench)
    set_property(DIRECTORY ../bench PROPERTY LABELS bench)
endif()
if(NOT ACCEL_QUICK_BUILD)
    return()
endif()

if(TARGET accel-bench)
    set_target_properties(accel-bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The command's own code only parses arguments and prints, and CLI11 takes long to optimise.
if(TARGET accel_tool)
    target_compile_options(accel_tool PRIVATE -O0)
endif()

# Only slow tests use the emulated GPU, unless ACCEL_AMD_EMULATOR is set.
if(TARGET accel_emulator AND "$ENV{ACCEL_AMD_EMULATOR}" STREQUAL "")
    set_target_properties(accel_emulator emulator_test PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
