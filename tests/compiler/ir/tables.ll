; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; CHECK-LABEL: @reads(
; CHECK-NOT: memcpy
; CHECK: [[TABLE:%[0-9]+]] = getelementptr i8, ptr %pack, i64 4
; CHECK: [[AT:%.*]] = getelementptr float, ptr [[TABLE]], i64 %i
; CHECK: load float, ptr [[AT]], align 4
define ptx_kernel void @reads(ptr readonly byval([65 x float]) align 8 %pack, i64 %i) {
  %copy = alloca [64 x float], align 16
  %table = getelementptr i8, ptr %pack, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %table, i64 256, i1 false)
  %at = getelementptr float, ptr %copy, i64 %i
  %value = load float, ptr %at, align 16
  ret void
}

; CHECK-LABEL: @writes(
; CHECK: memcpy
; CHECK: load float, ptr %copy
define ptx_kernel void @writes(ptr readonly byval([64 x float]) align 8 %pack, i64 %i) {
  %copy = alloca [64 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %pack, i64 256, i1 false)
  %at = getelementptr float, ptr %copy, i64 %i
  store float 0.0, ptr %at
  %value = load float, ptr %copy
  ret void
}
