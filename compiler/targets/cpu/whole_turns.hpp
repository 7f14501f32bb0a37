// A turn of a loop that runs in step is *whole* if all the block's threads make it and none leaves.
// Nearly every turn of a grid-stride loop is, and such a turn need not track the threads.
#pragma once

#include "targets/cpu/frame.hpp"

namespace accel::cc {

/// Whether the first and the last thread can tell that none leaves the loop with that top.
bool has_whole_turns(const Plan& plan, const Cut& top);

/// Returns whether the coming turn is whole, for the top at that position.
llvm::Value* write_whole_turn_test(llvm::IRBuilder<>& builder, Frame& frame, const Plan& plan,
                                   unsigned position);

} // namespace accel::cc
