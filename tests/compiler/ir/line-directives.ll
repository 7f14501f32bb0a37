; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; CHECK: !llvm.dbg.cu = !{[[UNIT:![0-9]+]]}
; CHECK: [[UNIT]] = distinct !DICompileUnit({{.*}}emissionKind: DebugDirectivesOnly
; CHECK: !DISubprogram(name: "kernel"{{.*}}unit: [[UNIT]]
; CHECK: !DILocation(line: 7
define ptx_kernel void @kernel() !dbg !3 {
  ret void, !dbg !5
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.hpp", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 7, scope: !3)
