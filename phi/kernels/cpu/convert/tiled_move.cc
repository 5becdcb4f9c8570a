#include "phi/kernels/cpu/convert/tiled_move.h"

#include <glog/logging.h>

#include <cstring>

#include "phi/backends/cpu/cpu_info.h"
#include "phi/core/integer_math.h"

namespace phi::inline v1::cpu::convert {
namespace {

// With less to read and write, waking a thread costs more than it saves.
constexpr int64_t kBytesPerWorker = 64 << 10;
// Workers that get this much can afford to balance their load in several tasks.
constexpr int64_t kBytesPerTask = 1 << 20;
constexpr int64_t kMaxTasksPerWorker = 16;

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

Workload WorkloadOf(const BoundTransform& transform) {
  const std::optional<Arithmetic>& arithmetic = transform.spec.arithmetic;
  // A server's last level is too large to count on.
  const int64_t cache = std::min<int64_t>(Caches().l3, 64 << 20);
  const int64_t bytes = transform.x.nbytes() + transform.out.nbytes();
  const bool reads_dst = arithmetic && arithmetic->beta != 0;
  const int64_t src_width = SizeOf(transform.x.dtype());
  const int64_t dst_width = SizeOf(transform.out.dtype());
  // Both tensors share the cache with other work. Streaming leaves it to the source, which gains
  // nothing where the source is a small part of the whole.
  const int64_t most_stored = dst_width >= 4 * src_width ? cache : cache / 2;
  return {src_width, dst_width,         SizeOf(WorkType(arithmetic)),
          reads_dst, bytes > cache / 2, bytes > most_stored && !reads_dst};
}

Lookahead Ahead(const std::byte* base, const std::vector<int64_t>& lines) {
  return {base, lines.data(), lines.data() + lines.size()};
}

// The lines at the ends of streamed rows are read before they are written, and must be at hand.
void PrefetchPartialLines(const TileShape& shape, const std::byte* dst, int64_t width) {
  const int64_t bytes = shape.scatter ? shape.run_bytes : shape.row_length * width;
  if (bytes < kShortestStreamedRow) return;
  for (const int64_t start : shape.scatter ? shape.dst_runs : shape.dst_rows) {
    for (const std::byte* edge : {dst + start, dst + start + bytes}) {
      if (PastLine(edge) != 0) __builtin_prefetch(edge, 1);
    }
  }
}

TileGeometry PlanTiles(const TransformMove& move, const Workload& load) {
  const Tiling tiling = ChooseTiling(move, load);
  VLOG(2) << "transform: " << tiling;
  return {tiling, load};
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
      load_(WorkloadOf(transform)),
      geometry_(PlanTiles(move, load_)),
      bytes_(load_.src_width + load_.dst_width) {
  for (const TransformAxis& axis : move.axes) bytes_ *= axis.extent + axis.padding;
  if (work_ == DataType::UNDEFINED) return;
  const DataType src = transform.x.dtype();
  const DataType dst = transform.out.dtype();
  if (!load_.reads_dst) direct_ = FindConvertRows(src, dst, work_);
  widen_src_ = FindConvertRows(src, work_, work_);
  widen_dst_ = FindConvertRows(dst, work_, work_);
  narrow_ = FindConvertRows(work_, dst, work_);
}

void TiledMove::Convert(const Call& call, RowJob job, const TileShape& shape,
                        const PlacedTile& next, std::byte* work) const {
  if (direct_ != nullptr) return direct_(job);
  const int64_t* work_rows = shape.work_rows.data();
  widen_src_({job.src, {work, work_rows}, job.rows, job.length, job.coefficients});
  if (load_.reads_dst) {
    std::byte* old = work + geometry_.buffers().work;
    widen_dst_({{job.dst.base, job.dst.offsets},
                {old, work_rows},
                job.rows,
                job.length,
                {call.Entry(kBeta), call.Entry(kNoShift)},
                Ahead(call.dst + next.dst_offset, next.shape->dst_lines)});
    AddInPlace(work_, work, old, job.rows * job.length);
  }
  job.src = {work, work_rows};
  job.coefficients = {call.Entry(kOne), call.Entry(kNoShift)};
  narrow_(job);
}

void TiledMove::RunTile(const Call& call, const PlacedTile& tile, const PlacedTile& next,
                        std::byte* scratch) const {
  const TileShape& shape = *tile.shape;
  const std::byte* src = call.src + tile.src_offset;
  std::byte* dst = call.dst + tile.dst_offset;
  std::byte* dst_buffer = scratch;
  std::byte* stage = dst_buffer + geometry_.buffers().dst;
  std::byte* src_buffer = stage + geometry_.buffers().stage;
  const Lookahead ahead = Ahead(call.src + next.src_offset, next.shape->src_lines);

  if (load_.streams) PrefetchPartialLines(*next.shape, call.dst + next.dst_offset, load_.dst_width);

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
                     shape.run_bytes == 0 ? ahead : Lookahead(),
                     load_.streams && !shape.scatter};
    Convert(call, job, shape, next, src_buffer + geometry_.buffers().src);
  }
  if (shape.scatter) (*shape.scatter)(dst_buffer, shape.run_bytes != 0 ? stage : dst);
  if (shape.run_bytes != 0) {
    StreamRows({{stage, shape.stage_runs.data()},
                {dst, shape.dst_runs.data()},
                std::ssize(shape.dst_runs),
                shape.run_bytes,
                {},
                ahead});
  }
}

void TiledMove::Run(const CPUContext& dev_ctx, const std::optional<Arithmetic>& arithmetic,
                    const void* src, void* dst) const {
  const int64_t tiles = geometry_.tiles();
  const int64_t workers =
      std::clamp<int64_t>(std::min(bytes_ / kBytesPerWorker, tiles), 1, dev_ctx.NumThreads());
  const TileGeometry::Buffers& buffers = geometry_.buffers();
  const std::vector<int>& channels = geometry_.table_channels();
  const int64_t work_buffers = direct_ != nullptr ? 0 : 1 + load_.reads_dst;
  const int64_t worker_bytes =
      buffers.dst + buffers.stage + buffers.src + work_buffers * buffers.work;
  const int64_t table_bytes = (kFirstAlpha + 2 * std::ssize(channels)) * SizeOf(work_);
  const std::shared_ptr<void> memory = dev_ctx.AllocBytes(workers * worker_bytes + table_bytes);
  auto* scratch = static_cast<std::byte*>(memory.get());

  std::byte* table = scratch + workers * worker_bytes;
  if (arithmetic) {
    (arithmetic->in_double ? FillTable<double> : FillTable<float>)(*arithmetic, channels, table);
  }
  const Call call{static_cast<const std::byte*>(src), static_cast<std::byte*>(dst), table,
                  SizeOf(work_)};
  const int64_t tasks = std::min(
      tiles,
      workers * std::clamp<int64_t>(bytes_ / kBytesPerTask / workers, 1, kMaxTasksPerWorker));
  const auto run_tiles = [&](int64_t task, int worker) {
    std::byte* own = scratch + worker * worker_bytes;
    std::memset(own + buffers.zeros_begin, 0, buffers.dst - buffers.zeros_begin);
    const int64_t end = tiles * (task + 1) / tasks;
    int64_t index = tiles * task / tasks;
    for (PlacedTile tile = geometry_.At(index); index < end;) {
      const PlacedTile next = ++index < end ? geometry_.At(index) : tile;
      RunTile(call, std::exchange(tile, next), next, own);
    }
    if (load_.streams) FenceStreamedRows();
  };
  dev_ctx.ParallelFor(tasks, run_tiles, static_cast<int>(workers));
}

}  // namespace phi::inline v1::cpu::convert
