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

; CHECK-LABEL: @aligned
; CHECK: [[LOW:%.*]] = load <4 x i32>, ptr {{.*}}, align 32
; CHECK: [[HIGH:%.*]] = load <4 x i32>, ptr {{.*}}, align 16
; CHECK: store <4 x i32> [[LOW]], ptr {{.*}}, align 4
; CHECK: store <4 x i32> [[HIGH]], ptr {{.*}}, align 4
; CHECK: store <4 x i32> zeroinitializer, ptr {{.*}}, align 16
; CHECK-NOT: call
; CHECK: ret
define void @aligned(ptr %from, ptr %to) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 32 %from, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr align 16 %from, i8 0, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @others
; CHECK-COUNT-4: call void @llvm.memcpy
define void @others(ptr %from, ptr %to, i64 %length) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 %length, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 16, i1 true)
  ret void
}
