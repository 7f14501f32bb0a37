; Run for: gfx1100
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @math
; CHECK: [[E:%.*]] = call float @expf(float %x)
; CHECK: [[R:%.*]] = call float @fmodf(float [[E]], float %x)
; CHECK: [[P:%.*]] = call float @__powisf2(float [[R]], i32 %n)
; CHECK: call float @llvm.sqrt.f32(float [[P]])
define float @math(float %x, i32 %n) {
  %e = call float @llvm.exp.f32(float %x)
  %r = frem float %e, %x
  %p = call float @llvm.powi.f32.i32(float %r, i32 %n)
  %s = call float @llvm.sqrt.f32(float %p)
  ret float %s
}

; CHECK-LABEL: @each_lane
; CHECK-COUNT-2: call double @sin(double
; CHECK-NOT: call
; CHECK: ret <2 x double>
define <2 x double> @each_lane(<2 x double> %x) {
  %s = call <2 x double> @llvm.sin.v2f64(<2 x double> %x)
  ret <2 x double> %s
}

; CHECK-LABEL: @two_results
; CHECK: [[FRACTION:%.*]] = call double @frexp(double %x, ptr [[PLACE:%.*]])
; CHECK: insertvalue {{.*}} double [[FRACTION]], 0
; CHECK: [[EXPONENT:%.*]] = load i32, ptr [[PLACE]]
; CHECK: insertvalue {{.*}} i32 [[EXPONENT]], 1
define { double, i32 } @two_results(double %x) {
  %r = call { double, i32 } @llvm.frexp.f64.i32(double %x)
  ret { double, i32 } %r
}

; CHECK-LABEL: @conversions
; CHECK: [[WIDE:%.*]] = sext i96 %n to i128
; CHECK: call float @__floattisf(i128 [[WIDE]])
; CHECK: call i128 @__fixunsdfti(double
; CHECK: uitofp i64
define double @conversions(i96 %n) {
  %f = sitofp i96 %n to float
  %u = fptoui float %f to i128
  %t = trunc i128 %u to i64
  %d = uitofp i64 %t to double
  ret double %d
}
