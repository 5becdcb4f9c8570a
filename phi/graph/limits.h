#pragma once

#include <cstdint>

// Far above what networks need. docs/limits.md lists them for users.
namespace phi::inline v1::graph {

inline constexpr int64_t kMaxNodes = 1'000'000;
inline constexpr int64_t kMaxAttributes = 256;  // Of one node.
// Of local functions and subgraphs within each other.
inline constexpr int kMaxNesting = 64;
// What inlining local functions may add to a model.
inline constexpr int64_t kMaxInlinedBytes = int64_t{1} << 30;
// How many times over the tensors of a model may read one file of external data.
inline constexpr int64_t kMaxExternalReads = 4;
// What loading or planning may compute: an allowance, and a multiple of the model's own weights.
inline constexpr int64_t kFoldingAllowance = int64_t{1} << 30;
inline constexpr int64_t kFoldedBytesPerWeightByte = 16;

}  // namespace phi::inline v1::graph
