; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; CHECK: @constructed = internal global i32 0 [[MARK:#[0-9]+]]
; CHECK: @untouched = internal global i32 0{{$}}
; CHECK: @only_read = internal constant i32 1{{$}}
; CHECK-NOT: llvm.global_ctors
; CHECK: attributes [[MARK]] = { "accel-constructed" }
@constructed = internal global i32 0
@untouched = internal global i32 0
@only_read = internal constant i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
    [{ i32, ptr, ptr } { i32 65535, ptr @initialise, ptr null }]

define internal void @construct() {
  %value = load i32, ptr @only_read
  store i32 %value, ptr @constructed
  ret void
}

define internal void @initialise() {
  call void @construct()
  ret void
}
