#include "phi/core/data_type.h"

namespace phi::inline v1 {

std::string_view DataTypeToString(DataType dtype) {
#define PD_NAME_ENTRY(type, enumerator, name) name,
  static constexpr std::string_view kNames[] = {"undefined", PD_FOR_EACH_DATA_TYPE(PD_NAME_ENTRY)};
#undef PD_NAME_ENTRY
  return kNames[static_cast<size_t>(dtype)];
}

std::optional<DataType> StringToDataType(std::string_view name) {
  for (const DataType dtype : kAllDataTypes) {
    if (DataTypeToString(dtype) == name) return dtype;
  }
  return std::nullopt;
}

}  // namespace phi::inline v1
