#include <iomanip>
#include <iostream>

#include "cli/command.h"
#include "phi/core/kernel_factory.h"

namespace phi::inline v1::cli {
namespace {

// One line for each name, back end and layout.
void Run(const Arguments&) {
  std::map<std::tuple<std::string, Backend, DataLayout>, std::string> dtypes;
  size_t width = 0;
  for (const auto& [name, kernel] : KernelFactory::Instance().kernels()) {
    const KernelKey& key = kernel.key();
    dtypes[{name, key.backend(), key.layout()}] +=
        Format(" %s%s", key.dtype(), kernel.overrides() ? "(override)" : "");
    width = std::max(width, name.size());
  }
  for (const auto& [row, list] : dtypes) {
    const auto& [name, backend, layout] = row;
    std::cout << std::left << std::setw(static_cast<int>(width) + 2) << name << std::setw(8)
              << backend << std::setw(11) << layout << list << '\n';
  }
}

const Command kCommand("kernels", "List the registered kernels: name, back end, layout and dtypes",
                       {}, Run);

}  // namespace
}  // namespace phi::inline v1::cli
