; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; The product is also stored, which is where code generators differ.
; CHECK-LABEL: @shared_product
; CHECK: %m = fmul float %a, %b
; CHECK: call float @llvm.fma.f32(float %a, float %b, float %c)
define float @shared_product(float %a, float %b, float %c, ptr %p) {
  %m = fmul contract float %a, %b
  store float %m, ptr %p
  %s = fadd contract float %c, %m
  ret float %s
}

; CHECK-LABEL: @product_minus
; CHECK: [[N:%.*]] = fneg double %c
; CHECK: @llvm.fma.f64(double %a, double %b, double [[N]])
define double @product_minus(double %a, double %b, double %c) {
  %m = fmul contract double %a, %b
  %s = fsub contract double %m, %c
  ret double %s
}

; CHECK-LABEL: @minus_product
; CHECK: [[N:%.*]] = fneg float %a
; CHECK: @llvm.fma.f32(float [[N]], float %b, float %c)
define float @minus_product(float %a, float %b, float %c) {
  %m = fmul contract float %a, %b
  %s = fsub contract float %c, %m
  ret float %s
}

; CHECK-LABEL: @minus_negated_product
; CHECK: @llvm.fma.f32(float %a, float %b, float %c)
define float @minus_negated_product(float %a, float %b, float %c) {
  %m = fmul contract float %a, %b
  %n = fneg float %m
  %s = fsub contract float %c, %n
  ret float %s
}

; CHECK-LABEL: @not_allowed
; CHECK-NEXT: %m = fmul float %a, %b
; CHECK-NEXT: %s = fadd float %m, %c
define float @not_allowed(float %a, float %b, float %c) {
  %m = fmul float %a, %b
  %s = fadd contract float %m, %c
  ret float %s
}
