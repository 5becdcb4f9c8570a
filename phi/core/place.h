#pragma once

#include <cstdint>
#include <ostream>

namespace phi::inline v1 {

enum class AllocationType : uint8_t { CPU, GPU };

// Where memory lives.
class Place {
 public:
  constexpr Place() = default;
  constexpr explicit Place(AllocationType type, int device = 0) : type_(type), device_(device) {}

  constexpr AllocationType GetType() const { return type_; }
  constexpr int GetDeviceId() const { return device_; }
  constexpr bool is_gpu() const { return type_ == AllocationType::GPU; }

  friend constexpr bool operator==(const Place& a, const Place& b) = default;
  friend std::ostream& operator<<(std::ostream& os, const Place& place) {
    return place.is_gpu() ? os << "gpu:" << place.device_ : os << "cpu";
  }

 private:
  AllocationType type_ = AllocationType::CPU;
  int device_ = 0;
};

struct CPUPlace : Place {};

struct GPUPlace : Place {
  constexpr explicit GPUPlace(int device = 0) : Place(AllocationType::GPU, device) {}
};

}  // namespace phi::inline v1
