# For CMAKE_PROJECT_accel_INCLUDE. Compiling one file at a time, clang spends most of its time on these
# headers. accel's own are left out, so each file must still include those that it needs.
cmake_language(DEFER CALL target_precompile_headers accel_core PRIVATE
    <algorithm> <array> <atomic> <chrono> <condition_variable> <deque> <functional> <map> <memory>
    <mutex> <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <vector>
    <boost/outcome/basic_result.hpp> <fmt/format.h>)
