; Run for: gfx90a gfx942 gfx1201
target triple = "amdgcn-amd-amdhsa"

; CHECK: fence syncscope("agent") acq_rel
; CHECK-NEXT: call void @llvm.amdgcn.s.wait{{cnt\(i32 3952|.storecnt\(i16 0}})
; CHECK-NEXT: fence release
; CHECK-NEXT: call void @llvm.amdgcn.s.wait
; CHECK-NEXT: store atomic i32 1, ptr %p monotonic
; CHECK-NEXT: fence syncscope("agent") release
; CHECK-NEXT: call void @llvm.amdgcn.s.wait
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 syncscope("agent") acquire
; CHECK-NEXT: fence release
; CHECK-NEXT: call void @llvm.amdgcn.s.wait
; CHECK-NEXT: cmpxchg ptr %p, i32 0, i32 1 monotonic acquire
; CHECK-NEXT: fence acquire
; CHECK-NEXT: fence syncscope("workgroup") release
; CHECK-NEXT: load atomic i32, ptr %p seq_cst
; CHECK-NEXT: ret void
define void @each_kind(ptr %p) {
  fence syncscope("agent") acq_rel
  store atomic i32 1, ptr %p release, align 4
  atomicrmw add ptr %p, i32 1 syncscope("agent") seq_cst
  cmpxchg ptr %p, i32 0, i32 1 release acquire
  fence acquire
  fence syncscope("workgroup") release
  load atomic i32, ptr %p seq_cst, align 4
  ret void
}
