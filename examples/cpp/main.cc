// Usage: transpose_in_cpp [BACKEND [PLUGIN]]
#include <iostream>

#include "phi/api/dispatch.h"
#include "phi/api/transpose.h"
#include "phi/core/plugin.h"

template <typename T>
void Show(const phi::DeviceContext& context) {
  const T values[] = {1, 2, 3, 4, 5, 6};
  const auto x = phi::DenseTensor::Borrow(values, phi::kDataTypeOf<T>, {2, 3});
  phi::DenseTensor out;
  phi::Transpose(context, x, {1, 0}, &out);
  std::cout << out.dims();
  for (int64_t i = 0; i < out.numel(); ++i) std::cout << ' ' << out.data<T>()[i];
  std::cout << std::endl;
}

int main(int argc, char** argv) try {
  Show<float>(phi::DefaultContext(phi::StringToBackend(argc > 1 ? argv[1] : "cpu")));
  if (argc > 2) {
    phi::LoadPlugin(argv[2]);
    Show<int16_t>(phi::DefaultContext(phi::Backend::CPU));
  }
} catch (const phi::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
