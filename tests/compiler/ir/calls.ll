; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; The quantities 1, 9, 12 and 15 are the block's size, the thread, the block and their sum along y.
declare i32 @accel_quantity32(i32)
declare i64 @accel_check_index(i64, i64, ptr, i32)

; CHECK-LABEL: @joins_a_position(
; CHECK: [[Y:%.*]] = call i32 @accel_quantity32(i32 15)
; CHECK: store i32 [[Y]]
; CHECK: %mixed = add
define ptx_kernel void @joins_a_position(ptr %out) {
  %size = call i32 @accel_quantity32(i32 1)
  %thread = call i32 @accel_quantity32(i32 9)
  %thread_x = call i32 @accel_quantity32(i32 8)
  %block = call i32 @accel_quantity32(i32 12)
  %first = mul i32 %size, %block
  %y = add i32 %thread, %first
  store i32 %y, ptr %out
  %mixed = add i32 %first, %thread_x
  store i32 %mixed, ptr %out
  ret void
}

; CHECK-LABEL: @drops_checks(
; CHECK-NEXT: %once = call
; CHECK-NEXT: %other_line = call
; CHECK-NEXT: %fails = call
; CHECK-NEXT: add i64 %once, 3
define ptx_kernel void @drops_checks(i64 %i, i64 %n) {
  %once = call i64 @accel_check_index(i64 %i, i64 %n, ptr null, i32 1)
  %again = call i64 @accel_check_index(i64 %i, i64 %n, ptr null, i32 1)
  %other_line = call i64 @accel_check_index(i64 %i, i64 %n, ptr null, i32 2)
  %holds = call i64 @accel_check_index(i64 3, i64 4, ptr null, i32 3)
  %fails = call i64 @accel_check_index(i64 4, i64 4, ptr null, i32 4)
  %sum = add i64 %again, %holds
  ret void
}
