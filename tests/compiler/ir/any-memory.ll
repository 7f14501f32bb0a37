; Run for: gfx942
target triple = "amdgcn-amd-amdhsa"

; CHECK: atomicrmw fadd ptr %p, float 1.000000e+00 monotonic, align 4{{$}}
define void @add(ptr %p) {
  atomicrmw fadd ptr %p, float 1.0 monotonic, !amdgpu.no.fine.grained.memory !0,
      !amdgpu.no.remote.memory !0, !amdgpu.ignore.denormal.mode !0
  ret void
}

!0 = !{}
