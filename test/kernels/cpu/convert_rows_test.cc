// The arithmetic loops, on every instruction set that this machine has.

#include <hwy/targets.h>

#include "phi/backends/cpu/cpu_info.h"
#include "test/support/host_backend.h"
#include "test/support/transform_suite.h"

namespace phi::test {
namespace {

class ConvertRows : public TransformSuite {
 protected:
  // A cached plan keeps its loops, so each instruction set gets an axis letter of its own.
  void OnEachTarget(const std::function<void(const std::string& letter)>& check) {
    cpu::ApplyIsaCap();
    std::string letter = "P";
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      check(letter);
      ++letter[0];
    }
    hwy::SetSupportedTargetsForTest(0);
  }
};

TEST_P(ConvertRows, CastAndScaleRowsOfEveryKindOfLength) {
  OnEachTarget([&](const std::string& letter) {
    for (const DataType from : NumberTypes()) {
      for (const DataType to : NumberTypes()) {
        for (const int64_t pixels : {1, 7, 211}) {
          const std::string layout = letter + "C";
          ExpectRight({{pixels, 3}, {layout, layout}}, from, to);
          ExpectRight({{pixels, 3}, {layout, layout, {0.3, 1.1, -7}, {0.6}, 0}, 0, 1}, from, to);
          ExpectRight({{pixels, 3}, {layout, layout, {0.3}, {0.6}, 1.7}}, from, to);
        }
      }
    }
  });
}

TEST_P(ConvertRows, WidenAndNarrowEverySixteenBitPattern) {
  OnEachTarget([&](const std::string& letter) { ExpectRightSixteenBitCasts(letter); });
}

INSTANTIATE_TEST_SUITE_P(Cpu, ConvertRows,
                         testing::Values(HostBackend(Backend::CPU, {std::begin(kAllDataTypes),
                                                                    std::end(kAllDataTypes)})));

}  // namespace
}  // namespace phi::test
