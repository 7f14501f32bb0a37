; Run for: sm_80
; Floats take the approximate forms. Doubles, and functions that have none, stay as they are.
target triple = "nvptx64-nvidia-cuda"

declare float @expf(float)
declare float @powf(float, float)
declare void @use(float, float, float, float, float, float, double)

; CHECK-LABEL: @all
; CHECK: %exp = call float @accel_fast_expf(float %x)
; CHECK: %pow = call float @powf
; CHECK: [[INVERSE:%.*]] = call float @llvm.nvvm.rcp.approx.ftz.f(float %y)
; CHECK: fmul float %x, [[INVERSE]]
; CHECK: fmul float %x, 2.500000e-01
; CHECK: call float @llvm.nvvm.sqrt.approx.ftz.f(float %y)
; CHECK: call float @llvm.nvvm.rsqrt.approx.ftz.f(float %y)
; CHECK-NOT: fmul
; CHECK: fdiv double %z, %z
define void @all(float %x, float %y, double %z) {
  %exp = call float @expf(float %x)
  %pow = call float @powf(float %x, float %y)
  %quotient = fdiv float %x, %y
  %quarter = fdiv float %x, 4.0
  %root = call float @llvm.sqrt.f32(float %y)
  %inverse_root = fdiv float 1.0, %root
  %precise = fdiv double %z, %z
  call void @use(float %exp, float %pow, float %quotient, float %quarter, float %root, float %inverse_root, double %precise)
  ret void
}
