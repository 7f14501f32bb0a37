; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

declare ptr @accel_bounded_base.p0(ptr, i32)

; CHECK-LABEL: @narrows(
; CHECK-NOT: accel_bounded_base
; CHECK: [[WIDE:%[0-9]+]] = sext i32 %{{[0-9]+}} to i64
; CHECK-NEXT: [[ROW:%.*]] = getelementptr [4 x i8], ptr %data, i64 [[WIDE]]
; CHECK-NEXT: [[AT:%.*]] = getelementptr i8, ptr [[ROW]], i64 12
; CHECK-NEXT: store float 1.0{{.*}}, ptr [[AT]]
; A byte's offset is no multiple of the unit, and an access past the call has no known bound.
; CHECK: store i8 2, ptr %byte
; CHECK: store float 3.0{{.*}}, ptr %plain
define ptx_kernel void @narrows(ptr %data, i32 %x, i64 %y) {
  %base = call ptr @accel_bounded_base.p0(ptr %data, i32 2)
  %next = add i32 %x, 3
  %column = sext i32 %next to i64
  %at = getelementptr [1000 x float], ptr %base, i64 %y, i64 %column
  store float 1.0, ptr %at
  %byte = getelementptr i8, ptr %base, i64 %y
  store i8 2, ptr %byte
  %plain = getelementptr float, ptr %data, i64 %y
  store float 3.0, ptr %plain
  ret void
}
