// A oneDNN reorder may pass values through float, even between equal dtypes, which loses NaN
// payloads and denormals. Two forms never do: bytes, and float32 in generated code. So a move is
// described as one of those, whatever it holds, with its element as a last axis.

#include "phi/kernels/onednn/reorder.h"

#include <algorithm>

#include "phi/backends/onednn/primitive.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/cpu/move/run_move.h"

namespace phi::inline v1::onednn {
namespace {

constexpr size_t kCachedReorders = 256;
// oneDNN's generic loop is so slow that a larger move is halved until generated code takes it.
constexpr int64_t kMaxGenericBytes = 4096;
constexpr int64_t kMinBytesPerThread = 32 << 10;

using Stride = int64_t MoveAxis::*;

struct Key {
  Move move;
  int threads;
  bool operator==(const Key& other) const = default;
};

struct KeyHash {
  size_t operator()(const Key& key) const { return HashCombine(key.move.Hash(), key.threads); }
};

// The indices of a move's axes, by rising stride.
Permutation InnermostFirst(const Move& move, Stride stride) {
  Permutation order;
  for (int index = 0; index < move.axes.size(); ++index) order.push_back(index);
  std::ranges::sort(order, {}, [&](int index) { return std::abs(move.axes[index].*stride); });
  return order;
}

// A descriptor's axes each step forwards, past the whole of the axes inside them.
bool IsDescribable(const Move& move, Stride stride) {
  int64_t inside = move.width;
  for (const int index : InnermostFirst(move, stride)) {
    const MoveAxis& axis = move.axes[index];
    if (axis.*stride < inside) return false;
    inside = axis.*stride * axis.extent;
  }
  return true;
}

dnnl::primitive_desc DescribeIn(int64_t unit, const Move& move, const dnnl::engine& engine,
                                const dnnl::primitive_attr& attributes) {
  AxisVector<MoveAxis> axes = move.axes;
  if (move.width != unit || axes.empty()) axes.push_back({move.width / unit, unit, unit});
  if (move.width % unit != 0 || axes.size() > DNNL_MAX_NDIMS) return {};
  dnnl::memory::dims dims;
  dnnl::memory::dims from;
  dnnl::memory::dims to;
  for (const MoveAxis& axis : axes) {
    if (axis.src_stride % unit != 0 || axis.dst_stride % unit != 0) return {};
    dims.push_back(axis.extent);
    from.push_back(axis.src_stride / unit);
    to.push_back(axis.dst_stride / unit);
  }
  const auto type = unit == 1 ? dnnl::memory::data_type::u8 : dnnl::memory::data_type::f32;
  const dnnl::memory::desc src(dims, type, from, /*allow_empty=*/true);
  const dnnl::memory::desc dst(dims, type, to, /*allow_empty=*/true);
  if (!src || !dst) return {};
  const dnnl::reorder::primitive_desc reorder(engine, src, engine, dst, attributes,
                                              /*allow_empty=*/true);
  dnnl::primitive_desc described;
  static_cast<dnnl::primitive_desc_base&>(described) = reorder;
  return described;
}

bool IsGenerated(const dnnl::primitive_desc& desc) {
  return desc && std::string_view(desc.impl_info_str()).starts_with("jit");
}

// Empty where the move has to be split.
Primitive MakeReorder(const Move& move, int threads) {
  return {threads, [&](const dnnl::engine& engine, const dnnl::primitive_attr& attributes) {
            dnnl::primitive_desc words = DescribeIn(sizeof(float), move, engine, attributes);
            if (IsGenerated(words)) return words;
            const dnnl::primitive_desc bytes = DescribeIn(1, move, engine, attributes);
            const bool usable = IsGenerated(bytes) || move.bytes() <= kMaxGenericBytes;
            return usable ? bytes : dnnl::primitive_desc();
          }};
}

void RunDescribable(const CPUContext& dev_ctx, const Move& given, const std::byte* src,
                    std::byte* dst) {
  static auto* const cache = new LruCache<Key, Primitive, KeyHash>(kCachedReorders);
  Move move = Normalize(given);
  src += std::exchange(move.src_offset, 0);
  dst += std::exchange(move.dst_offset, 0);
  const int threads =
      std::clamp<int64_t>(move.bytes() / kMinBytesPerThread, 1, dev_ctx.NumThreads());
  const auto reorder =
      cache->GetOrCreate({move, threads}, [&] { return MakeReorder(move, threads); });
  if (*reorder) return reorder->Execute(dev_ctx, {{DNNL_ARG_SRC, src}, {DNNL_ARG_DST, dst}});
  PADDLE_ENFORCE_GT(move.bytes(), 1, errors::External("oneDNN has no reorder for one byte"));

  // Generated code fails on too many axes and on far offsets: halve the axis that reaches furthest.
  move.axes.push_back({std::exchange(move.width, 1), 1, 1});
  MoveAxis& longest = *std::ranges::max_element(move.axes, {}, [](const MoveAxis& axis) {
    return (axis.extent - 1) * std::max(axis.src_stride, axis.dst_stride);
  });
  const int64_t first = longest.extent / 2;
  const int64_t second = std::exchange(longest.extent, first) - first;
  RunDescribable(dev_ctx, move, src, dst);
  longest.extent = second;
  RunDescribable(dev_ctx, move, src + first * longest.src_stride, dst + first * longest.dst_stride);
}

// The move as two, through a dense buffer that keeps the order of the source's axes.
BufferedMove ThroughSourceOrder(const Move& move) {
  Move sorted = move;
  int position = move.axes.size();
  for (const int index : InnermostFirst(move, &MoveAxis::src_stride)) {
    sorted.axes[--position] = move.axes[index];
  }
  return ThroughBuffer(sorted);
}

}  // namespace

void RunReorder(const CPUContext& dev_ctx, const Move& move, const void* src, void* dst) {
  const Move normal = Normalize(move);
  if (normal.width == 0) return;
  CheckDistinctTargets(normal);
  const bool gathers = !IsDescribable(normal, &MoveAxis::src_stride);
  if (!gathers && IsDescribable(normal, &MoveAxis::dst_stride) && !SpansOverlap(normal, src, dst)) {
    return RunDescribable(dev_ctx, normal, static_cast<const std::byte*>(src),
                          static_cast<std::byte*>(dst));
  }
  // Flipped, broadcast and overlapping views are copied as they lie; oneDNN does the permuting.
  const std::shared_ptr<void> buffer = dev_ctx.AllocBytes(normal.bytes());
  const BufferedMove halves = gathers ? ThroughSourceOrder(normal) : ThroughBuffer(normal);
  (gathers ? cpu::RunMove : RunReorder)(dev_ctx, halves.into_buffer, src, buffer.get());
  (gathers ? RunReorder : cpu::RunMove)(dev_ctx, halves.out_of_buffer, buffer.get(), dst);
}

}  // namespace phi::inline v1::onednn
