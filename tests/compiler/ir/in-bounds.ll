; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

declare void @accel_holds_in_bounds(i1)
declare void @fail_first()
declare void @fail_second()

; CHECK-LABEL: void @_Z5scalemm(
; CHECK-NOT: @accel_holds_in_bounds
; CHECK: @llvm.nvvm.read.ptx.sreg.tid.y
; CHECK: @fail_first
; CHECK: @fail_second
define ptx_kernel void @_Z5scalemm(i32 %size, i32 %other, ptr %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %claimed = icmp ult i32 %i, %size
  call void @accel_holds_in_bounds(i1 %claimed)
  %row = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  store i32 %row, ptr %out
  br i1 %claimed, label %second, label %bad_first
second:
  %unclaimed = icmp ult i32 %i, %other
  br i1 %unclaimed, label %done, label %bad_second
done:
  ret void
bad_first:
  call void @fail_first()
  ret void
bad_second:
  call void @fail_second()
  ret void
}

; CHECK-LABEL: void @no_span(
; CHECK-NEXT: ret void
define ptx_kernel void @no_span() {
  call void @accel_holds_in_bounds(i1 true)
  ret void
}

; CHECK-LABEL: void @_Z5scalemm9in_bounds(
; CHECK: store i32 0, ptr %out
; CHECK-NOT: @fail_first
; CHECK: @fail_second
; CHECK-NOT: {{@fail_first|define}}
