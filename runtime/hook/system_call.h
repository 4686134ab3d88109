#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace nvcc_wrap::hook {

/// Calls the kernel. The result is negative if that fails.
inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0) {
#if defined(__x86_64__)
  register long fourth asm("r10") = d;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(fourth)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#else
  // This loads a second C library into each program, which costs time.
  return syscall(number, a, b, c, d);
#endif
}

inline long address(const void* pointer) {
  return reinterpret_cast<long>(pointer);
}

}  // namespace nvcc_wrap::hook
