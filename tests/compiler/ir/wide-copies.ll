; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; CHECK: [[KEPT:%.*]] = freeze <32 x i64> %wide
; CHECK: store <32 x i64> [[KEPT]], ptr %to
; CHECK: store <2 x i64> %narrow, ptr %to
define void @copy(ptr %from, ptr %to) {
  %wide = load <32 x i64>, ptr %from, align 8
  store <32 x i64> %wide, ptr %to, align 8
  %narrow = load <2 x i64>, ptr %from
  store <2 x i64> %narrow, ptr %to
  ret void
}
