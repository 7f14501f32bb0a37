target_sources(accel_core PRIVATE
    block_runner.cpp cpu_driver.cpp cpu_platform.cpp cpu_stream.cpp fiber.cpp grid.cpp meetings.cpp)
