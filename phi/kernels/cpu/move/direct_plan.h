#pragma once

#include <vector>

#include "phi/kernels/cpu/move/move_plan.h"

namespace phi::inline v1::cpu {

// For a move that fits the caches: each tile writes straight to the destination.
class DirectPlan final : public MovePlan {
 public:
  DirectPlan(const Move& normal, const Recipe& recipe);
  // With the likeliest recipe.
  explicit DirectPlan(const Move& normal) : DirectPlan(normal, DirectRecipe(normal, {Caches()})) {}

  void Run(const CPUContext& dev_ctx, const void* src, void* dst) const override;
  void RunInline(const void* src, void* dst) const;

 private:
  void RunTiles(int64_t begin, int64_t end, const void* src, void* dst) const;
  std::string DescribeTiles() const override;

  std::vector<std::unique_ptr<const Tile>> tiles_;  // One for each shape.
};

}  // namespace phi::inline v1::cpu
