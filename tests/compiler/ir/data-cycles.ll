; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; CHECK: @[[SELF:cyclic_data_[0-9]+]] = dso_local constant [2 x ptr]
; CHECK-SAME: ptr @"[[SELF]]$declared_ahead", i64 8)
@self = internal constant [2 x ptr] [ptr getelementptr (i8, ptr @self, i64 8), ptr null]

; CHECK: @[[PING:cyclic_data_[0-9]+]] = dso_local constant ptr @pong
; CHECK: @pong = internal constant ptr @"[[PING]]$declared_ahead"
@ping = internal constant ptr @pong
@pong = internal constant ptr @ping

; CHECK: @outside = internal constant ptr @pong
@outside = internal constant ptr @pong
