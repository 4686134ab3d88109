// The hook for 32-bit programs, which is there only so that their loader does not complain.

extern "C" const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}
