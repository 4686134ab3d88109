#pragma once

#include <sys/types.h>

#include "nvcc_wrap/base/descriptor.h"

namespace nvcc_wrap {

/// Finds, among our descendants, an nvcc that the hook has not caught.
class Lookout {
 public:
  /// An nvcc that rejects a target is gone in milliseconds. But every nvcc first makes a temporary
  /// file that is named after its process, so we ask for a SIGCHLD whenever a file is made there.
  Lookout();

  /// Adds what it finds to the run's last words.
  void look();

 private:
  Descriptor new_files_;
};

}  // namespace nvcc_wrap
