; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; Each Pack is two spans. The quantity 17 is index(), and a check's last argument is its line.
%Pack = type { ptr, i64, ptr, i64 }
%Header = type [4 x i64]
declare i64 @accel_quantity64(i32)
declare i64 @accel_check_index(i64, i64, ptr, i32)
declare void @elsewhere()
@file = constant [2 x i8] c"f\00"

; CHECK-LABEL: ; copies: 1 removed; 2 removed;
; CHECK-NEXT: wide by 4 unless {{.*}} f:1 may fail; {{.*}}f:2 may fail; {{.*}}not aligned to 16 bytes;
; CHECK-NEXT: lean by 1 unless {{.*}}more than one dimension; {{.*}}fit in 32 bits;{{$}}
; CHECK-LABEL: ; gathers: 1 removed; 2 kept;
; CHECK-NEXT: lean by 1
; CHECK-LABEL: ; calls: 1 removed;
; CHECK-NEXT: lean by 1
; CHECK-LABEL: ; rereads: 1 removed;
; CHECK-NEXT: wide by 4 unless {{.*}}what it reads may overlap what it writes;

; CHECK-LABEL: void @copies_lean(
; CHECK-NOT: accel_check_index
; CHECK-LABEL: void @copies_wide(
; CHECK: load i32, {{.*}}, align 16
; CHECK-NEXT: load i32, {{.*}}, align 4
; CHECK-NEXT: load i32, {{.*}}, align 8
; CHECK-NEXT: load i32, {{.*}}, align 4
; CHECK: one_by_one:
define ptx_kernel void @copies(ptr readonly byval(%Pack) %pack, ptr byval(%Header) %header) {
  %p1 = getelementptr i8, ptr %pack, i64 8
  %p2 = getelementptr i8, ptr %pack, i64 16
  %p3 = getelementptr i8, ptr %pack, i64 24
  %in = load ptr, ptr %pack
  %in_size = load i64, ptr %p1
  %out = load ptr, ptr %p2
  %out_size = load i64, ptr %p3
  %i = call i64 @accel_quantity64(i32 17)
  %a = call i64 @accel_check_index(i64 %i, i64 %in_size, ptr @file, i32 1)
  %from = getelementptr i32, ptr %in, i64 %a
  %value = load i32, ptr %from, align 4
  %b = call i64 @accel_check_index(i64 %i, i64 %out_size, ptr @file, i32 2)
  %to = getelementptr i32, ptr %out, i64 %b
  store i32 %value, ptr %to, align 4
  ret void
}

; CHECK-LABEL: void @gathers_lean(
; CHECK: call i64 @accel_check_index({{.*}}, i32 2)
define ptx_kernel void @gathers(ptr readonly byval(%Pack) %pack, ptr byval(%Header) %header) {
  %p1 = getelementptr i8, ptr %pack, i64 8
  %in = load ptr, ptr %pack
  %size = load i64, ptr %p1
  %i = call i64 @accel_quantity64(i32 17)
  %a = call i64 @accel_check_index(i64 %i, i64 %size, ptr @file, i32 1)
  %from = getelementptr i64, ptr %in, i64 %a
  %place = load i64, ptr %from
  %b = call i64 @accel_check_index(i64 %place, i64 %size, ptr @file, i32 2)
  ret void
}

; The callee may write anywhere, and may ask for its thread's position.
; CHECK-LABEL: void @calls_lean(
; CHECK-NOT: invariant.load
define ptx_kernel void @calls(ptr readonly byval(%Pack) %pack, ptr byval(%Header) %header) {
  %p1 = getelementptr i8, ptr %pack, i64 8
  %p2 = getelementptr i8, ptr %pack, i64 16
  %in = load ptr, ptr %pack
  %size = load i64, ptr %p1
  %out = load ptr, ptr %p2
  %i = call i64 @accel_quantity64(i32 17)
  %a = call i64 @accel_check_index(i64 %i, i64 %size, ptr @file, i32 1)
  %to = getelementptr i32, ptr %out, i64 %a
  store i32 0, ptr %to
  call void @elsewhere()
  %from = getelementptr i32, ptr %in, i64 %a
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: void @rereads_lean(
; CHECK-NOT: invariant.load
; CHECK-LABEL: void @rereads_wide(
; CHECK: load i32, {{.*}}!invariant.load
define ptx_kernel void @rereads(ptr readonly byval(%Pack) %pack, ptr byval(%Header) %header) {
  %p1 = getelementptr i8, ptr %pack, i64 8
  %p2 = getelementptr i8, ptr %pack, i64 16
  %in = load ptr, ptr %pack
  %size = load i64, ptr %p1
  %out = load ptr, ptr %p2
  %i = call i64 @accel_quantity64(i32 17)
  %a = call i64 @accel_check_index(i64 %i, i64 %size, ptr @file, i32 1)
  %to = getelementptr i32, ptr %out, i64 %a
  store i32 0, ptr %to
  %from = getelementptr i32, ptr %in, i64 %a
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}
