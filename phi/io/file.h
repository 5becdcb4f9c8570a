#pragma once

#include <cstdint>
#include <string>

#include "phi/core/errors.h"

namespace phi::inline v1 {

// A system call on a file failed.
class PHI_API FileError : public Error {
 public:
  FileError(int error_number, const char* action, const std::string& path);
  int error_number() const { return error_number_; }

 private:
  int error_number_;
};

// A regular file, open for reading. Safe to read from several threads.
class PHI_API InputFile {
 public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  int64_t size() const { return size_; }
  // Reads exactly `bytes`, or throws.
  void ReadAt(int64_t offset, void* data, int64_t bytes) const;

 private:
  std::string path_;
  int descriptor_;
  int64_t size_ = 0;
};

// A file that takes its name only on Commit. Until then, and if the process dies, whatever has that
// name is untouched. A symbolic link is followed, and a replaced file's permissions are kept.
class PHI_API OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  void WriteAt(int64_t offset, const void* data, int64_t bytes) const;
  void Commit();

 private:
  std::string path_;
  std::string target_;     // `path_` with its links followed.
  std::string temporary_;  // Empty while the file has no name.
  int descriptor_ = -1;
};

}  // namespace phi::inline v1
