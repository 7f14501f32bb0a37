/* Like the header of glibc 2.41, this declares a type that no GPU has whenever clang reads it. */
#include_next <bits/floatn.h>

extern __float128 parse_quadruple(const char* text);
