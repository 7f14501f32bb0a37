; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

declare ptr @accel_shared_array(i64, i64)

define internal ptr @shared() {
  %array = call ptr @accel_shared_array(i64 128, i64 32)
  ret ptr %array
}

; CHECK: = internal addrspace(3) global [128 x i8] undef, align 32
; CHECK-LABEL: @first_instance
; CHECK-NEXT: ret ptr addrspacecast (ptr addrspace(3) [[FIRST:@[^ ]*]] to ptr)
define ptr @first_instance() {
  %array = call ptr @shared()
  ret ptr %array
}

; CHECK-LABEL: @second_instance
; CHECK-NOT: [[FIRST]] to
; CHECK: to ptr)
define ptr @second_instance() {
  %array = call ptr @shared()
  ret ptr %array
}
