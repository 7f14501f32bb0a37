; Run for: sm_80
; Whether an address is shared, and its low bits, are known through a generic pointer.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [256 x i32] undef, align 16

declare i1 @llvm.nvvm.isspacep.shared(ptr)
declare void @use(i1, i1, i64, i64, i64)

; CHECK: call void @use(i1 true, i1 %other, i64 4, i64 %too_high, i64 %unknown)
define ptx_kernel void @kernel(ptr %anywhere, i64 %i) {
  %element = getelementptr [4 x i32], ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %i, i64 1
  %shared = call i1 @llvm.nvvm.isspacep.shared(ptr %element)
  %other = call i1 @llvm.nvvm.isspacep.shared(ptr %anywhere)
  %number = ptrtoint ptr %element to i64
  %low = and i64 %number, 15
  %too_high = and i64 %number, 31
  %moved = getelementptr i32, ptr %element, i64 %i
  %moved_number = ptrtoint ptr %moved to i64
  %unknown = and i64 %moved_number, 15
  call void @use(i1 %shared, i1 %other, i64 %low, i64 %too_high, i64 %unknown)
  ret void
}
