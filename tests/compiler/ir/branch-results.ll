; Run for: gfx1100
target triple = "amdgcn-amd-amdhsa"

; CHECK: %product = mul i32 %sum, %sum
; CHECK-NEXT: br label %end
; CHECK: %low = trunc i64 %wide to i32
; CHECK-NEXT: [[PINNED:%.+]] = freeze i32 %low
; CHECK: phi i32 [ %product, %computed ], [ %key, %entry ], [ [[PINNED]], %free ]
define i32 @choose(i32 %key, i64 %wide) {
entry:
  switch i32 %key, label %free [ i32 1, label %computed
                                 i32 2, label %end ]
computed:
  %sum = add i32 %key, 5
  %product = mul i32 %sum, %sum
  br label %end
free:
  %low = trunc i64 %wide to i32
  br label %end
end:
  %result = phi i32 [ %product, %computed ], [ %key, %entry ], [ %low, %free ]
  ret i32 %result
}
