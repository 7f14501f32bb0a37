; Run for: gfx1100
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @narrow
; CHECK: call i32 asm "", "=v,0"
; CHECK-NOT: udiv i32 %a, %b
; CHECK: udiv i32 %a, %
define i32 @narrow(i32 %a, i32 %b) {
  %q = udiv i32 %a, %b
  ret i32 %q
}

; CHECK-LABEL: @constant
; CHECK-NEXT: srem i64 %a, 10
define i64 @constant(i64 %a) {
  %r = srem i64 %a, 10
  ret i64 %r
}

; CHECK-LABEL: @wide
; CHECK-COUNT-8: call i32 asm
; CHECK: urem i128 %{{[0-9]+}}, %{{[0-9]+}}
define i128 @wide(i128 %a, i128 %b) {
  %r = urem i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: @vector
; CHECK-COUNT-2: call i32 asm
; CHECK: sdiv <3 x i16> %a, %{{[0-9]+}}
define <3 x i16> @vector(<3 x i16> %a, <3 x i16> %b) {
  %q = sdiv <3 x i16> %a, %b
  ret <3 x i16> %q
}
