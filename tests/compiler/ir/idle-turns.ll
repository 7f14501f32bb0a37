; Run for: x86-64
target triple = "x86_64-linux-gnu"

; CHECK-LABEL: @ends_early(
; CHECK: [[NEXT:%[0-9]+]] = add nuw nsw i32 %t, 1
; CHECK-NEXT: [[WORKS:%[0-9]+]] = icmp ult i32 [[NEXT]], %step
; CHECK-NEXT: [[BOTH:%[0-9]+]] = and i1 %more, [[WORKS]]
; CHECK-NEXT: br i1 [[BOTH]], label %top, label %end
define void @ends_early(ptr %data, i32 %step) {
  br label %top
top:
  %t = phi i32 [ 0, %0 ], [ %next, %latch ]
  %works = icmp ugt i32 %step, %t
  br i1 %works, label %body, label %latch
body:
  store i32 %t, ptr %data
  br label %latch
latch:
  %next = add i32 %t, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %top, label %end
end:
  ret void
}

; CHECK-LABEL: @later_turns_work(
; CHECK: br i1 %more,
define void @later_turns_work(ptr %data, i32 %step) {
  br label %top
top:
  %t = phi i32 [ 0, %0 ], [ %next, %latch ]
  %idles = icmp ult i32 %t, %step
  br i1 %idles, label %latch, label %body
body:
  store i32 %t, ptr %data
  br label %latch
latch:
  %next = add i32 %t, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %top, label %end
end:
  ret void
}

; CHECK-LABEL: @counter_may_wrap(
; CHECK: br i1 %more,
define void @counter_may_wrap(ptr %data, i32 %step, i32 %first) {
  br label %top
top:
  %t = phi i32 [ 0, %0 ], [ %next, %latch ]
  %counter = add i32 %t, %first
  %works = icmp ult i32 %counter, %step
  br i1 %works, label %body, label %latch
body:
  store i32 %t, ptr %data
  br label %latch
latch:
  %next = add i32 %t, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %top, label %end
end:
  ret void
}

; CHECK-LABEL: @every_turn_writes(
; CHECK: br i1 %more,
define void @every_turn_writes(ptr %data, i32 %step) {
  br label %top
top:
  %t = phi i32 [ 0, %0 ], [ %next, %latch ]
  %works = icmp ult i32 %t, %step
  br i1 %works, label %body, label %latch
body:
  br label %latch
latch:
  store i32 %t, ptr %data
  %next = add i32 %t, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %top, label %end
end:
  ret void
}

; CHECK-LABEL: @last_turn_is_seen(
; CHECK: br i1 %more,
define i32 @last_turn_is_seen(i32 %step) {
  br label %top
top:
  %t = phi i32 [ 0, %0 ], [ %next, %latch ]
  %works = icmp ult i32 %t, %step
  br i1 %works, label %body, label %latch
body:
  br label %latch
latch:
  %seen = phi i32 [ %t, %top ], [ 0, %body ]
  %next = add i32 %t, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %top, label %end
end:
  ret i32 %seen
}
