#include "nvcc_wrap/base/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "nvcc_wrap/base/environment.h"
#include "nvcc_wrap/base/error.h"
#include "nvcc_wrap/base/signals.h"

namespace nvcc_wrap {
namespace {

constexpr std::size_t kMostInMemory = 1 << 20;
constexpr std::size_t kChunk = 1 << 16;

}  // namespace

void Spool::append(std::string_view bytes) {
  tail_ += bytes;
  if (tail_.size() < kMostInMemory) return;
  if (!file_) {
    std::string path = temporary_directory() + "/nvcc-wrap.XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (file_) unlink(path.c_str());
  }
  const ssize_t written = std::max<ssize_t>(write(file_.get(), tail_.data(), tail_.size()), 0);
  bytes_in_file_ += written;
  tail_.erase(0, written);
}

void Spool::for_each_chunk(const Visitor& visit) const {
  std::string buffer(std::min<Bytes>(kChunk, bytes_in_file_), '\0');
  for (Bytes offset = 0; offset < bytes_in_file_;) {
    throw_if_interrupted();
    const ssize_t count =
        pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (count <= 0) throw Error("cannot read the compiler's output back from the temporary folder");
    visit(std::string_view(buffer.data(), count));
    offset += count;
  }
  if (!tail_.empty()) visit(tail_);
}

void Spool::for_each_line(const Visitor& visit) const {
  LineSplitter lines;
  for_each_chunk([&](std::string_view chunk) { lines.feed(chunk, visit); });
  lines.finish(visit);
}

std::string Spool::text() const {
  std::string text;
  text.reserve(bytes_in_file_ + tail_.size());
  for_each_chunk([&](std::string_view chunk) { text += chunk; });
  return text;
}

void LineSplitter::feed(std::string_view bytes, const Spool::Visitor& visit) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != kNotFound; bytes.remove_prefix(end + 1)) {
    const std::string_view rest = bytes.substr(0, end + 1);
    visit(partial_.empty() ? rest : std::exchange(partial_, {}).append(rest));
  }
  partial_ += bytes;
  if (partial_.size() >= kChunk) finish(visit);
}

void LineSplitter::finish(const Spool::Visitor& visit) {
  if (!partial_.empty()) visit(std::exchange(partial_, {}));
}

}  // namespace nvcc_wrap
