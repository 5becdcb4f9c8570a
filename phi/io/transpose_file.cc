#include "phi/io/transpose_file.h"

#include <fcntl.h>
#include <glog/logging.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "phi/core/integer_math.h"
#include "phi/infermeta/transpose.h"
#include "phi/io/file_tiles.h"
#include "phi/io/memory_cap.h"
#include "phi/io/npy_header.h"

namespace phi::inline v1 {
namespace {

constexpr int64_t kMinMemory = 4 << 10;
// Progress is reported, and a job can be cancelled, after each round.
constexpr int64_t kRoundBytes = 32 << 20;
constexpr int64_t kReadTaskBytes = 1 << 20;

// There are two buffers. The rest of the cap is for plans, scratch memory and threads.
int64_t BufferBytes(int64_t max_memory, int64_t item_size) {
  const int64_t least = std::max(kMinMemory, CheckedMul(item_size, 3, "the size of an item"));
  PADDLE_ENFORCE_GE(
      max_memory, least,
      errors::InvalidArgument("a memory cap of %d bytes is too small: this file needs at least %d",
                              max_memory, least));
  return max_memory / 16 * 7;
}

// A disk that is too full then fails the job at once, rather than near its end.
void Reserve(const OutputFile& file, int64_t bytes) {
  const bool failed = TEMP_FAILURE_RETRY(fallocate(file.descriptor(), 0, 0, bytes)) != 0;
  PADDLE_ENFORCE(!failed || (errno != ENOSPC && errno != EDQUOT && errno != EFBIG),
                 FileError(errno, "write", file.path()));
}

struct Job {
  // Each tile is read while the one before it is written, and then transposed on all threads.
  void Run(const FileTiles& tiles, int64_t data_bytes) const {
    const std::shared_ptr<void> as_read = dev_ctx.AllocBytes(tiles.In(0).bytes());
    const std::shared_ptr<void> to_write = dev_ctx.AllocBytes(tiles.In(0).bytes());
    double moved = 0;
    for (int64_t tile = 0; tile <= tiles.size(); ++tile) {
      const TileRuns reads = tiles.In(tile);
      const TileRuns writes = tiles.Out(tile - 1);
      const int64_t rounds = CeilDiv(std::max(reads.bytes(), writes.bytes()), kRoundBytes);
      const int64_t read_tasks = CeilDiv(reads.bytes(), rounds * kReadTaskBytes);
      for (int64_t round = 0; round < rounds; ++round) {
        if (progress) progress(moved / 2 / data_bytes);
        dev_ctx.ParallelFor(1 + read_tasks, [&](int64_t task, int) {
          if (task == 0) return Write(writes, round, rounds, to_write.get());
          Read(reads, round * read_tasks + task - 1, rounds * read_tasks, as_read.get());
        });
        moved += static_cast<double>(reads.bytes() + writes.bytes()) / rounds;
      }
      if (tile == tiles.size()) break;
      const Items x = reads.InBuffer(as_read.get());
      const std::vector<int> identity = IdentityAxes(x.dims.size());
      TransposeItems(dev_ctx, x, identity, tiles.Out(tile).InBuffer(to_write.get()));
    }
  }

  void Read(const TileRuns& runs, int64_t part, int64_t parts, void* buffer) const {
    // The kernel cannot guess scattered runs. Told of them all, it has the disk fetch them at once.
    if (runs.run_bytes() < kReadTaskBytes) {
      runs.ForEachRun(part, parts, [&](int64_t in_file, int64_t, int64_t bytes) {
        posix_fadvise(input.descriptor(), input_start + in_file, bytes, POSIX_FADV_WILLNEED);
      });
    }
    runs.ForEachRun(part, parts, [&](int64_t in_file, int64_t in_buffer, int64_t bytes) {
      input.ReadAt(input_start + in_file, static_cast<std::byte*>(buffer) + in_buffer, bytes);
    });
  }

  void Write(const TileRuns& runs, int64_t part, int64_t parts, const void* buffer) const {
    runs.ForEachRun(part, parts, [&](int64_t in_file, int64_t in_buffer, int64_t bytes) {
      output.WriteAt(output_start + in_file, static_cast<const std::byte*>(buffer) + in_buffer,
                     bytes);
    });
  }

  const CPUContext& dev_ctx;
  const InputFile& input;
  int64_t input_start;
  const OutputFile& output;
  int64_t output_start;
  const std::function<void(double)>& progress;
};

}  // namespace

void TransposeFile(const std::string& src, const std::string& dst,
                   const TransposeFileOptions& options) {
  TransposeFile(CPUContext(), src, dst, options);
}

void TransposeFile(const CPUContext& dev_ctx, const std::string& src, const std::string& dst,
                   const TransposeFileOptions& options) {
  const InputFile input(src);
  const NpyHeader from = ReadNpyHeader(input);
  const int rank = from.dims.size();
  const Permutation perm = CheckPermutation(options.perm.value_or(ReversedAxes(rank)), rank);
  const NpyHeader to{
      .type = from.type, .dims = Permute(from.dims, perm), .fortran_order = options.fortran_order};
  const int64_t buffer_bytes =
      BufferBytes(options.max_memory.value_or(DefaultMemoryCap()), from.type.item_size);

  const std::string header = EncodeNpyHeader(to);
  OutputFile output(dst);
  Reserve(output, std::ssize(header) + to.data_bytes());
  output.WriteAt(0, header.data(), std::ssize(header));
  if (to.data_bytes() > 0) {
    Items in = from.Describe(nullptr);
    in.dims = to.dims;
    in.strides = Permute(in.strides, perm);
    const FileTiles tiles(in, to.Describe(nullptr), buffer_bytes);
    VLOG(2) << Format("%s: %d tiles of %d bytes, in reads of %d and writes of %d", src,
                      tiles.size(), tiles.In(0).bytes(), tiles.In(0).run_bytes(),
                      tiles.Out(0).run_bytes());
    const Job job{dev_ctx, input, from.data_offset, output, std::ssize(header), options.progress};
    job.Run(tiles, to.data_bytes());
  }
  // Commit waits for the disk before it replaces a file. Waiting here keeps that cancellable.
  if (access(dst.c_str(), F_OK) == 0) {
    PADDLE_ENFORCE_EQ(fdatasync(output.descriptor()), 0, FileError(errno, "write", dst));
  }
  if (options.progress) options.progress(1);
  output.Commit();
}

}  // namespace phi::inline v1
