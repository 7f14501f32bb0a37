# What ACCEL_QUICK_BUILD leaves to scripts/test --slow. The examples have their part in their folder.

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

# Nothing runs these two without the emulator's checkout.
if(TARGET emulator_test AND "$ENV{ACCEL_AMD_EMULATOR}" STREQUAL "")
    set_target_properties(accel_emulator_engine emulator_test PROPERTIES EXCLUDE_FROM_ALL ON)
    set_property(DIRECTORY emulator/test PROPERTY LABELS slow)
endif()
