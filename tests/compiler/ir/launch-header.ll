; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

declare i64 @accel_header_word(i32)
@all_of_it = internal addrspace(3) global [49152 x i8] undef

; CHECK-LABEL: i64 @reader(
; CHECK: load i64, ptr addrspace(3) {{.*}}@launch_header, i64 8)
define internal i64 @reader() noinline {
  %word = call i64 @accel_header_word(i32 8)
  ret i64 %word
}

; CHECK-LABEL: void @reads_it_itself(
; CHECK-NOT: @launch_header
; CHECK: getelementptr inbounds i8, ptr %header, i64 16
; CHECK-NOT: @launch_header
define ptx_kernel void @reads_it_itself(ptr %out, ptr byval([4 x i64]) %header) {
  %word = call i64 @accel_header_word(i32 16)
  store i64 %word, ptr %out
  ret void
}

; CHECK-LABEL: void @calls_a_reader(
; CHECK-COUNT-3: store i64 {{.*}}@launch_header
; CHECK: call i64 @reader()
define ptx_kernel void @calls_a_reader(ptr %out, ptr byval([4 x i64]) %header) {
  %word = call i64 @reader()
  store i64 %word, ptr %out
  ret void
}

; CHECK-LABEL: void @has_no_room(
; CHECK-NOT: {{@launch_header|@reader}}
; CHECK: getelementptr inbounds i8, ptr %header, i64 8
; CHECK-NOT: {{@launch_header|@reader}}
define ptx_kernel void @has_no_room(ptr %out, ptr byval([4 x i64]) %header) {
  %word = call i64 @reader()
  store i64 %word, ptr addrspace(3) @all_of_it
  ret void
}
