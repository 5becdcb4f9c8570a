#include "test/kernels/gpu/executor/access_model.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <set>
#include <unordered_map>
#include <vector>

#include "test/kernels/gpu/executor/executor.h"

namespace phi::test::executor {
namespace {

constexpr uint32_t kSampledBlocks = 16;
constexpr uint32_t kLineBytes = 128;
constexpr uint32_t kBanks = 32;
constexpr uint32_t kBankBytes = 4;

struct Ratio {
  double value(double if_none = 1) const { return count > 0 ? sum / count : if_none; }
  void Add(double more, double weight = 1) {
    sum += more;
    count += weight;
  }
  double sum = 0;
  double count = 0;
};

class Recorder final : public BlockObserver {
 public:
  void OnAccess(uint32_t thread, const Access& access) override {
    (access.is_shared ? shared_ : global_)[access.is_store][thread].push_back(access);
  }

  void OnBlockEnd() override {
    for (const bool is_store : {false, true}) {
      CountLines(global_[is_store], is_store);
      CountConflicts(shared_[is_store]);
      global_[is_store] = shared_[is_store] = {};
    }
  }

  AccessModel Result() const {
    return {useful_[0].value(), useful_[1].value(), width_[0].value(),      width_[1].value(),
            conflict_.value(),  worst_conflict_,    over_two_ways_.value(0)};
  }

 private:
  using Block = std::array<std::vector<Access>, gpu::kBlockThreads>;

  void CountLines(const Block& block, bool is_store) {
    const uint32_t lanes = settings().wavefront;
    for (uint32_t first = 0; first < block.size(); first += lanes) {
      std::unordered_map<uintptr_t, std::bitset<kLineBytes>> lines;
      for (uint32_t thread = first; thread < first + lanes; ++thread) {
        for (const Access& access : block[thread]) {
          width_[is_store].Add(access.bytes);
          auto& line = lines[access.address / kLineBytes];
          for (uint32_t i = 0; i < access.bytes; ++i) line.set(access.address % kLineBytes + i);
        }
      }
      for (const auto& [line, bytes] : lines) useful_[is_store].Add(bytes.count(), kLineBytes);
    }
  }

  // The lanes' n-th accesses form one instruction, which is served 128 bytes at a time: 32 lanes
  // for words and less, 16 for 8 bytes and 8 for 16.
  void CountConflicts(const Block& block) {
    for (uint32_t first = 0; first < block.size(); first += kBanks) {
      for (size_t n = 0; n < block[first].size(); ++n) {
        const uint32_t lanes = kBanks * kBankBytes / std::max(block[first][n].bytes, kBankBytes);
        for (uint32_t lane = first; lane < first + kBanks; lane += lanes) {
          CountRequest(block, lane, lanes, n);
        }
      }
    }
  }

  void CountRequest(const Block& block, uint32_t first, uint32_t lanes, size_t n) {
    std::set<uintptr_t> words;
    for (uint32_t thread = first; thread < first + lanes; ++thread) {
      if (n >= block[thread].size()) continue;
      const Access& access = block[thread][n];
      for (uint32_t i = 0; i < access.bytes; i += kBankBytes) {
        words.insert((access.address + i) / kBankBytes);
      }
    }
    if (words.empty()) return;
    std::array<int, kBanks> hits{};
    for (const uintptr_t word : words) ++hits[word % kBanks];
    const int turns = std::ranges::max(hits);
    conflict_.Add(turns);
    over_two_ways_.Add(turns > 2 ? 1 : 0);
    worst_conflict_ = std::max(worst_conflict_, turns);
  }

  Block global_[2];
  Block shared_[2];
  Ratio useful_[2];
  Ratio width_[2];
  Ratio conflict_;
  Ratio over_two_ways_;
  int worst_conflict_ = 1;
};

}  // namespace

AccessModel ModelAccesses(FunctionRef<void()> run) {
  Recorder recorder;
  settings().observer = &recorder;
  settings().sampled_blocks = kSampledBlocks;
  run();
  settings().observer = nullptr;
  return recorder.Result();
}

}  // namespace phi::test::executor
