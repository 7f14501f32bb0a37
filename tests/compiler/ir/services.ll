; Run for: sm_80
target triple = "nvptx64-nvidia-cuda"

; CHECK: plain uses 0x0{{$}}
; CHECK: allocates uses 0x2{{$}}
; CHECK: stores_a_printer uses 0x1{{$}}
; Another kernel may have stored the printer, but never the allocator.
; CHECK: calls_what_is_stored uses 0x80000001{{$}}

declare ptr @_ZN5accel6detail13heap_allocateEmm.specialized.1()
declare void @_ZN5accel6detail8end_textERNS0_7MessageE()

define internal void @printer() {
  call void @_ZN5accel6detail8end_textERNS0_7MessageE()
  ret void
}
@table = internal constant [1 x ptr] [ptr @printer]

define ptx_kernel void @plain() {
  ret void
}

define ptx_kernel void @allocates() {
  call ptr @_ZN5accel6detail13heap_allocateEmm.specialized.1()
  ret void
}

define ptx_kernel void @stores_a_printer(ptr %object) {
  store ptr @table, ptr %object
  ret void
}

define ptx_kernel void @calls_what_is_stored(ptr %function) {
  call void %function()
  ret void
}
