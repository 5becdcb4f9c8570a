#include "phi/kernels/gpu/convert/run_transform.h"

#include <glog/logging.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "phi/backends/gpu/gpu_call.h"
#include "phi/core/lru_cache.h"
#include "phi/kernels/gpu/convert/arguments.h"
#include "phi/kernels/gpu/move/run_move.h"
#include "phi/kernels/gpu/move/tile_layout.h"
#include "phi/kernels/permute/lower_transform.h"

namespace phi::inline v1::gpu {
namespace {

constexpr size_t kCachedPlans = 512;

struct ConvertProblem {
  UnitMove move;  // With no offsets.
  bool reads_output;
  GPUInfo device;

  friend bool operator==(const ConvertProblem& a, const ConvertProblem& b) = default;
};

struct HashProblem {
  size_t operator()(const ConvertProblem& problem) const {
    size_t hash = problem.move.src_unit;
    for (const UnitMove::Axis& axis : problem.move.axes) {
      hash = HashCombine(HashCombine(hash, axis.extent), axis.src_stride);
    }
    return hash;
  }
};

// A last tile that stepped back would add beta * out twice. So where the output is read, what the
// tiles leave over along an axis is planned on its own.
void AddLaunches(const ConvertProblem& problem, UnitMove move, std::vector<TileLayout>* launches) {
  const Tile tile = RankTiles(move, problem.device, 1).front().tile;
  for (int k = 0; k < tile.size() && problem.reads_output; ++k) {
    const int64_t extent = move.axes[k].extent;
    const int64_t covered = extent / tile[k] * tile[k];
    if (covered == extent) continue;
    AddLaunches(problem, move.Slice(k, covered, extent), launches);
    move = move.Slice(k, 0, covered);
  }
  for (const UnitMove& part : SplitForLaunches(move, tile, problem.device.max_blocks)) {
    launches->push_back(LayOutTile(part, tile, problem.device.wavefront, false));
  }
  VLOG(2) << "gpu conversion in " << move.CountTiles(tile) << " tiles of " << tile;
}

std::shared_ptr<const std::vector<TileLayout>> Plan(const ConvertProblem& problem) {
  static auto* const cache =
      new LruCache<ConvertProblem, std::vector<TileLayout>, HashProblem>(kCachedPlans);
  return cache->GetOrCreate(problem, [&] {
    std::vector<TileLayout> launches;
    AddLaunches(problem, problem.move, &launches);
    return launches;
  });
}

// Returns the table, if the coefficients need one.
template <typename Work>
std::shared_ptr<void> PlaceScales(const GPUContext& dev_ctx, const Arithmetic& arithmetic,
                                  Scale<Work> (&in_arguments)[kInlineChannels]) {
  std::vector<Scale<Work>> scales(arithmetic.alpha.size());
  for (size_t c = 0; c < scales.size(); ++c) {
    scales[c] = {static_cast<Work>(arithmetic.alpha[c]), static_cast<Work>(arithmetic.shift[c])};
  }
  if (scales.size() <= kInlineChannels) {
    std::ranges::copy(scales, in_arguments);
    return nullptr;
  }
  const size_t bytes = scales.size() * sizeof(Scale<Work>);
  std::shared_ptr<void> table = dev_ctx.AllocBytes(static_cast<int64_t>(bytes));
  UploadArguments upload{};
  for (size_t done = 0; done < bytes; done += sizeof upload.words) {
    const size_t size = std::min(bytes - done, sizeof upload.words);
    upload.dst = static_cast<std::byte*>(table.get()) + done;
    upload.count = size / sizeof(uint64_t);
    std::memcpy(upload.words, &scales[done / sizeof(Scale<Work>)], size);
    Check(LaunchUpload(StreamOf(dev_ctx), upload), "launch the upload kernel");
  }
  return table;
}

void Convert(const GPUContext& dev_ctx, const Arithmetic& arithmetic,
             const std::vector<TransformMove>& moves, const std::byte* x, std::byte* out) {
  CheckAligned("transform", x, arithmetic.src_dtype);
  CheckAligned("transform", out, arithmetic.dst_dtype);
  const auto src_unit = static_cast<int>(SizeOf(arithmetic.src_dtype));
  const auto dst_unit = static_cast<int>(SizeOf(arithmetic.dst_dtype));

  const DeviceGuard guard(dev_ctx);
  ConvertArguments args{};
  args.src_type = NumberTypeOf(arithmetic.src_dtype);
  args.dst_type = NumberTypeOf(arithmetic.dst_dtype);
  args.src_unit = src_unit;
  args.last_channel = arithmetic.alpha.size() - 1;
  args.beta = arithmetic.beta;
  const std::shared_ptr<void> table = arithmetic.in_double
                                          ? PlaceScales(dev_ctx, arithmetic, args.in_double)
                                          : PlaceScales(dev_ctx, arithmetic, args.in_float);
  args.table = static_cast<const std::byte*>(table.get());

  for (const TransformMove& move : moves) {
    UnitMove units{
        {}, src_unit, dst_unit, AlignmentAt(x, move.src_offset), AlignmentAt(out, move.dst_offset)};
    for (const auto& axis : std::views::reverse(move.axes)) {
      units.axes.push_back({axis.extent, axis.src_stride, axis.dst_stride, axis.channel_stride});
    }
    const auto plan = Plan({std::move(units), arithmetic.beta != 0, dev_ctx.info()});
    for (const TileLayout& layout : *plan) {
      args.tile = layout.Bind(x + move.src_offset, out + move.dst_offset);
      args.first_channel = move.first_channel + layout.first_channel;
      const Launch launch{layout.blocks, layout.shared_bytes, StreamOf(dev_ctx)};
      Check(LaunchConvert(launch, dst_unit, arithmetic.in_double, args),
            "launch the conversion kernel");
    }
  }
}

}  // namespace

void RunTransform(const GPUContext& dev_ctx, BoundTransform& transform) {
  const TransformSteps steps = LowerTransform(transform);
  const auto* x = static_cast<const std::byte*>(transform.x.data());
  auto* out = static_cast<std::byte*>(transform.out.data());
  if (transform.spec.arithmetic) {
    Convert(dev_ctx, *transform.spec.arithmetic, steps.moves, x, out);
  } else {
    for (const TransformMove& move : steps.moves) {
      RunMove(dev_ctx, move.AsMove(SizeOf(transform.x.dtype())), x, out);
    }
  }
  for (const Move& fill : steps.fills) RunFill(dev_ctx, fill, out);
}

}  // namespace phi::inline v1::gpu
