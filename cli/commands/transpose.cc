#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <indicators/progress_bar.hpp>

#include "cli/command.h"
#include "phi/io/memory_cap.h"
#include "phi/io/transpose_file.h"

namespace phi::inline v1::cli {
namespace {

// Holds back the signals that end the process until the job has removed its unfinished output,
// which on some file systems has a name.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (const int number : kSignals) {
      const auto before = std::signal(number, [](int caught) { caught_ = caught; });
      if (before == SIG_IGN) std::signal(number, SIG_IGN);  // As under nohup.
    }
  }
  ~DeferredSignals() {
    if (caught_ == 0) return;
    std::signal(caught_, SIG_DFL);
    std::raise(caught_);
  }

  static void Check() { PADDLE_ENFORCE(caught_ == 0, errors::External("interrupted")); }

 private:
  static constexpr std::array kSignals = {SIGHUP, SIGINT, SIGTERM};
  static inline std::atomic<int> caught_ = 0;
};

// Draws on standard error, if that is a terminal.
class ProgressBar {
 public:
  ~ProgressBar() {
    if (shown_ >= 0 && !bar_.is_completed()) std::cerr << '\n';
  }

  void Show(double done) {
    const auto percent = static_cast<int>(100 * done);
    if (percent == shown_ || isatty(STDERR_FILENO) == 0) return;
    shown_ = percent;
    bar_.set_progress(percent);
  }

 private:
  indicators::ProgressBar bar_{
      indicators::option::BarWidth{40}, indicators::option::ShowPercentage{true},
      indicators::option::ShowElapsedTime{true}, indicators::option::ShowRemainingTime{true},
      indicators::option::Stream{std::cerr}};
  int shown_ = -1;
};

int64_t ResidentBytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

int64_t MemoryCap(const Arguments& args) try {
  return args.Has("--max-memory") ? ParseByteSize(args.Text("--max-memory")) : DefaultMemoryCap();
} catch (const errors::InvalidArgument& error) {
  throw UsageError("--max-memory: %s", error.what());
}

// The cap is for the whole process. One too small for the program itself bounds the job alone.
int64_t ShareForJob(int64_t cap) {
  constexpr int64_t kCodeYetToRun = 2 << 20;
  constexpr int64_t kLeastShare = 1 << 20;
  return std::max(cap - ResidentBytes() - kCodeYetToRun, std::min(cap, kLeastShare));
}

void Run(const Arguments& args) {
  TransposeFileOptions options{.fortran_order = args.Text("--order") == "F"};
  if (args.Has("--perm")) options.perm = args.Ints("--perm");
  const int64_t cap = MemoryCap(args);
  const DeviceContext& dev_ctx = args.Context();
  PADDLE_ENFORCE_NE(dev_ctx.backend(), Backend::GPU,
                    errors::Unimplemented("the gpu back end does not transpose files"));
  options.max_memory = ShareForJob(cap);

  const DeferredSignals signals;
  ProgressBar bar;
  options.progress = [&](double done) {
    DeferredSignals::Check();
    bar.Show(done);
  };
  TransposeFile(ContextCast<CPUContext>(dev_ctx), args.Text("IN"), args.Text("OUT"), options);
}

const Command kCommand(
    "transpose", "Permute the axes of a .npy file, even one larger than memory",
    {{"IN", "", "A .npy file of any dtype", Parameter::kRequired},
     {"OUT", "", "The .npy file to write; it may be IN", Parameter::kRequired},
     {"--perm", "0,2,3,1", "The input axis of each output axis; reversed if left out"},
     {"--order", "", "The memory order of OUT; C if left out", Parameter::kOptional, {"C", "F"}},
     {"--max-memory", "512M", "The most memory to use; a quarter of RAM, up to 1G, if left out"},
     kBackendParameter},
    Run);

}  // namespace
}  // namespace phi::inline v1::cli
