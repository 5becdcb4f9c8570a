#pragma once

#include "phi/kernels/cpu/convert/convert_rows.h"
#include "phi/kernels/cpu/convert/tile_geometry.h"

namespace phi::inline v1::cpu::convert {

// The plan of one move that has arithmetic or padding. It holds no coefficient, so it serves every
// transform with the same GeometryKey.
class TiledMove {
 public:
  TiledMove(const TransformMove& move, const BoundTransform& transform);

  void Run(const CPUContext& dev_ctx, const std::optional<Arithmetic>& arithmetic, const void* src,
           void* dst) const;

 private:
  struct Call;

  void RunTile(const Call& call, const PlacedTile& tile, const PlacedTile& next,
               std::byte* scratch) const;
  void Convert(const Call& call, RowJob job, const TileShape& shape, const PlacedTile& next,
               std::byte* work) const;

  DataType work_ = DataType::UNDEFINED;  // What the arithmetic computes in, if there is any.
  Workload load_;
  TileGeometry geometry_;
  int64_t bytes_;  // Read and written.

  // Either the one loop from dtype to dtype, or those into and out of `work_`.
  ConvertRowsFunction direct_ = nullptr;
  ConvertRowsFunction widen_src_ = nullptr;
  ConvertRowsFunction widen_dst_ = nullptr;
  ConvertRowsFunction narrow_ = nullptr;
};

}  // namespace phi::inline v1::cpu::convert
