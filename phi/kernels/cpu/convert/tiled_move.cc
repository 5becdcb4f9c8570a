#include "phi/kernels/cpu/convert/tiled_move.h"

#include <glog/logging.h>

#include <cstring>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu::convert {
namespace {

// With less to read and write, waking a thread costs more than it saves.
constexpr int64_t kBytesPerWorker = 64 << 10;
constexpr int64_t kTasksPerWorker = 8;

// The table starts with the coefficients that are the same for every channel.
enum Entry { kOne, kNoShift, kBeta, kFirstAlpha };

template <typename Work>
void FillTable(const Arithmetic& arithmetic, const std::vector<int>& channels, void* memory) {
  auto* table = static_cast<Work*>(memory);
  table[kOne] = 1;
  table[kNoShift] = -0.0;
  table[kBeta] = static_cast<Work>(arithmetic.beta);
  Work* next = table + kFirstAlpha;
  for (const int channel : channels) *next++ = static_cast<Work>(arithmetic.alpha[channel]);
  for (const int channel : channels) *next++ = static_cast<Work>(arithmetic.shift[channel]);
}

DataType WorkType(const std::optional<Arithmetic>& arithmetic) {
  if (!arithmetic) return DataType::UNDEFINED;
  return arithmetic->in_double ? DataType::FLOAT64 : DataType::FLOAT32;
}

TileGeometry PlanTiles(const TransformMove& move, Widths widths, bool reads_dst) {
  const Tiling tiling = ChooseTiling(move, widths.src, widths.dst, reads_dst);
  VLOG(4) << "transform: " << tiling;
  return {tiling, widths, reads_dst};
}

}  // namespace

struct TiledMove::Call {
  const std::byte* Entry(int64_t index) const { return table + index * entry_bytes; }

  const std::byte* src;
  std::byte* dst;
  const std::byte* table;
  int64_t entry_bytes;
};

TiledMove::TiledMove(const TransformMove& move, const BoundTransform& transform)
    : work_(WorkType(transform.spec.arithmetic)),
      reads_dst_(transform.spec.arithmetic && transform.spec.arithmetic->beta != 0),
      geometry_(PlanTiles(
          move, {SizeOf(transform.x.dtype()), SizeOf(transform.out.dtype()), SizeOf(work_)},
          reads_dst_)),
      bytes_(SizeOf(transform.x.dtype()) + SizeOf(transform.out.dtype())),
      streams_(!reads_dst_ && transform.x.nbytes() + transform.out.nbytes() > Caches().l3) {
  for (const TransformAxis& axis : move.axes) bytes_ *= axis.extent + axis.padding;
  if (work_ == DataType::UNDEFINED) return;
  const DataType src = transform.x.dtype();
  const DataType dst = transform.out.dtype();
  if (!reads_dst_) direct_ = FindConvertRows(src, dst, work_);
  widen_src_ = FindConvertRows(src, work_, work_);
  widen_dst_ = FindConvertRows(dst, work_, work_);
  narrow_ = FindConvertRows(work_, dst, work_);
}

void TiledMove::Convert(const Call& call, RowJob job, const TileShape& shape,
                        std::byte* work) const {
  if (direct_ != nullptr) return direct_(job);
  const int64_t* work_rows = shape.work_rows.data();
  widen_src_({job.src, {work, work_rows}, job.rows, job.length, job.coefficients});
  if (reads_dst_) {
    std::byte* old = work + geometry_.buffers().work;
    widen_dst_({{job.dst.base, job.dst.offsets},
                {old, work_rows},
                job.rows,
                job.length,
                {call.Entry(kBeta), call.Entry(kNoShift)}});
    AddInPlace(work_, work, old, job.rows * job.length);
  }
  job.src = {work, work_rows};
  job.coefficients = {call.Entry(kOne), call.Entry(kNoShift)};
  narrow_(job);
}

void TiledMove::RunTile(const Call& call, const PlacedTile& tile, std::byte* scratch) const {
  const TileShape& shape = *tile.shape;
  const std::byte* src = call.src + tile.src_offset;
  std::byte* dst = call.dst + tile.dst_offset;
  std::byte* dst_buffer = scratch;
  std::byte* src_buffer = dst_buffer + geometry_.buffers().dst;

  if (work_ == DataType::UNDEFINED) {
    (*shape.gather)(src, dst_buffer);
  } else {
    if (shape.gather) (*shape.gather)(src, src_buffer);
    if (shape.gather_dst) (*shape.gather_dst)(dst, dst_buffer);
    const int64_t alpha = kFirstAlpha + tile.table_offset;
    const int64_t shift = alpha + std::ssize(geometry_.table_channels());
    const RowJob job{{shape.gather ? src_buffer : src, shape.src_rows.data()},
                     {shape.scatter ? dst_buffer : dst, shape.dst_rows.data()},
                     std::ssize(shape.src_rows),
                     shape.row_length,
                     {call.Entry(alpha), call.Entry(shift), shape.table_rows.data(),
                      geometry_.period(), tile.phase},
                     streams_ && !shape.scatter};
    Convert(call, job, shape, src_buffer + geometry_.buffers().src);
  }
  if (shape.scatter) (*shape.scatter)(dst_buffer, dst);
}

void TiledMove::Run(const CPUContext& dev_ctx, const std::optional<Arithmetic>& arithmetic,
                    const void* src, void* dst) const {
  const int64_t tiles = geometry_.tiles();
  const int64_t workers =
      std::clamp<int64_t>(std::min(bytes_ / kBytesPerWorker, tiles), 1, dev_ctx.NumThreads());
  const TileGeometry::Buffers& buffers = geometry_.buffers();
  const std::vector<int>& channels = geometry_.table_channels();
  const int64_t work_buffers = direct_ != nullptr ? 0 : 1 + reads_dst_;
  const int64_t worker_bytes = buffers.dst + buffers.src + work_buffers * buffers.work;
  const int64_t table_bytes = (kFirstAlpha + 2 * std::ssize(channels)) * SizeOf(work_);
  const std::shared_ptr<void> memory = dev_ctx.AllocBytes(workers * worker_bytes + table_bytes);
  auto* scratch = static_cast<std::byte*>(memory.get());

  std::byte* table = scratch + workers * worker_bytes;
  if (arithmetic) {
    (arithmetic->in_double ? FillTable<double> : FillTable<float>)(*arithmetic, channels, table);
  }
  const Call call{static_cast<const std::byte*>(src), static_cast<std::byte*>(dst), table,
                  SizeOf(work_)};
  const int64_t tasks = workers == 1 ? 1 : std::min(tiles, workers * kTasksPerWorker);
  const auto run_tiles = [&](int64_t task, int worker) {
    std::byte* own = scratch + worker * worker_bytes;
    std::memset(own + buffers.zeros_begin, 0, buffers.dst - buffers.zeros_begin);
    const int64_t end = tiles * (task + 1) / tasks;
    for (int64_t index = tiles * task / tasks; index < end; ++index) {
      RunTile(call, geometry_.At(index), own);
    }
    if (streams_) FenceStreamedRows();
  };
  dev_ctx.ParallelFor(tasks, run_tiles, static_cast<int>(workers));
}

}  // namespace phi::inline v1::cpu::convert
