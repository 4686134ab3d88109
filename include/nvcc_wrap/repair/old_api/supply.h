#pragma once

#include "nvcc_wrap/repair/old_api/mentions.h"

namespace nvcc_wrap {

bool is_c_source(std::string_view path);
bool is_c_or_cpp_source(std::string_view path);

/// What is known when we choose what to supply.
struct OldApiEvidence {
  CudaVersion toolkit;
  std::vector<Finding> errors;  ///< Of every attempt so far.
  OldApiText text;
  Words sources;
  /// Some target lacks the shuffles and votes without a mask, and it is for us to supply them.
  bool lacks_warp_functions = false;
  bool lacks_moved_folders = false;
  /// nvcc rejected a target before it read the source, so the call fails whatever the source is.
  bool was_rejected = false;
  /// The preprocessor has shown that the call must fail for a removed name, so it was not tried.
  bool was_foreseen = false;
  bool has_symbol_in_string = false;  ///< A build that succeeded was seen to have one.
};

/// The old API that a call is given.
struct Supply {
  std::set<RemovedUse> names;
  /// Those that it misses too, and that we cannot supply faithfully.
  std::set<RemovedUse> withheld;
  /// The old fields of a cudaDeviceProp are filled when they are read, since another file may have
  /// asked for the struct without our header.
  bool fills_fields_late = false;
  bool finds_symbols_by_name = false;  ///< As in cudaMemcpyToSymbol("table", …).
  /// Lines of the user's that must come before the headers that ours include.
  std::map<std::string, std::string> configuration;

  bool has(RemovedApi::Kind kind) const;
};

/// A name is supplied where an error shows that it is missing. The text adds those whose errors
/// would come only after these are mended, so that one failed attempt is enough. If that
/// attempt never read the source, the text alone will do where it leaves no doubt.
Supply choose_supply(const OldApiEvidence& evidence);

/// The names for which the source looks bound to fail. Only the preprocessor can confirm that.
std::set<std::string> likely_missing(const OldApiEvidence& evidence);

/// For the names that the host's linker missed.
Supply choose_link_supply(const std::vector<RemovedUse>& missed, CudaVersion toolkit);

/// For people: "cudaThreadExit", "texture references".
Words supplied_names(const Supply& supply);
/// The edits that would make it needless.
Words describe_porting(const Supply& supply);

}  // namespace nvcc_wrap
