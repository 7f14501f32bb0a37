target_sources(accel_core PRIVATE
    block_runner.cpp collectives.cpp cpu_driver.cpp cpu_launch.cpp cpu_platform.cpp cpu_stream.cpp
    fiber.cpp split_block.cpp)
