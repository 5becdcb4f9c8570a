#include "phi/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "phi/core/enforce.h"

namespace phi::inline v1 {
namespace {

namespace fs = std::filesystem;

// Also where the last link dangles, which fs::canonical refuses.
fs::path FollowLinks(const std::string& path) {
  constexpr int kMaxLinks = 40;
  fs::path target = path;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  throw FileError(ELOOP, "write", path);
}

std::string UnusedNameBeside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / Format(".phi-kernels-%d-%d.tmp", random(), random());
}

std::string LinkTo(int descriptor) { return Format("/proc/self/fd/%d", descriptor); }

void CheckRegular(const struct stat& status, const char* action, const std::string& path) {
  PADDLE_ENFORCE(!S_ISDIR(status.st_mode), FileError(EISDIR, action, path));
  PADDLE_ENFORCE(S_ISREG(status.st_mode),
                 errors::InvalidArgument("cannot %s %s: it is not a regular file", action, path));
}

}  // namespace

FileError::FileError(int error_number, const char* action, const std::string& path)
    : Error(ErrorCode::EXTERNAL, Format("cannot %s %s: %s", action, path,
                                        std::generic_category().message(error_number))),
      error_number_(error_number) {}

InputFile::InputFile(std::string path)
    // Without O_NONBLOCK, a pipe would block here before it could be refused.
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  PADDLE_ENFORCE_GE(descriptor_, 0, FileError(errno, "read", path_));
  try {
    struct stat status{};
    PADDLE_ENFORCE_EQ(fstat(descriptor_, &status), 0, FileError(errno, "read", path_));
    CheckRegular(status, "read", path_);
    size_ = status.st_size;
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::ReadAt(int64_t offset, void* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, static_cast<char*>(data) + done, bytes - done, offset + done));
    PADDLE_ENFORCE_GE(count, 0, FileError(errno, "read", path_));
    PADDLE_ENFORCE_GT(
        count, 0,
        errors::InvalidArgument("%s is truncated: it ends before byte %d", path_, offset + bytes));
    done += count;
  }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(FollowLinks(path_)) {
  struct stat replaced{};
  const bool replaces = stat(path_.c_str(), &replaced) == 0;
  if (replaces) {
    CheckRegular(replaced, "write", path_);
    PADDLE_ENFORCE_EQ(access(path_.c_str(), W_OK), 0, FileError(errno, "write", path_));
  }
  const mode_t mode = replaces ? replaced.st_mode & 0777 : 0666;

  // A file with no name leaves nothing behind when the process is killed. Not every file system
  // has them, and naming one later needs /proc.
  const fs::path folder = fs::path(target_).parent_path() / ".";
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) {
    temporary_ = UnusedNameBeside(target_);
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    PADDLE_ENFORCE_GE(descriptor_, 0, FileError(errno, "write", path_));
  }
  if (replaces) {
    // Only root may give a file away, so the owner is kept where it can be.
    std::ignore = fchown(descriptor_, replaced.st_uid, replaced.st_gid);
    fchmod(descriptor_, mode);
  }
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::WriteAt(int64_t offset, const void* data, int64_t bytes) const {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pwrite(descriptor_, static_cast<const char*>(data) + done, bytes - done, offset + done));
    PADDLE_ENFORCE_GE(count, 0, FileError(errno, "write", path_));
    done += count;
  }
}

void OutputFile::Commit() {
  // A crash must not leave a hollow file where a whole one was.
  if (access(target_.c_str(), F_OK) == 0) {
    PADDLE_ENFORCE_EQ(fdatasync(descriptor_), 0, FileError(errno, "write", path_));
  }
  // Network file systems report a failed write when a descriptor is closed.
  PADDLE_ENFORCE_EQ(close(dup(descriptor_)), 0, FileError(errno, "write", path_));
  if (temporary_.empty()) {
    std::string name = UnusedNameBeside(target_);
    PADDLE_ENFORCE_EQ(
        linkat(AT_FDCWD, LinkTo(descriptor_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW), 0,
        FileError(errno, "write", path_));
    temporary_ = std::move(name);
  }
  PADDLE_ENFORCE_EQ(rename(temporary_.c_str(), target_.c_str()), 0,
                    FileError(errno, "write", path_));
  temporary_.clear();
}

}  // namespace phi::inline v1
