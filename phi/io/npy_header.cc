#include "phi/io/npy_header.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "phi/core/integer_math.h"
#include "phi/io/python_literal.h"

namespace phi::inline v1 {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr int64_t kMaxHeaderBytes = 4 << 20;  // Some 100,000 fields.
constexpr int64_t kAlignment = 64;
constexpr const char* kItemSize = "the item size";

constexpr std::pair<std::string_view, DataType> kNumbers[] = {
    {"b1", DataType::BOOL},      {"i1", DataType::INT8},       {"u1", DataType::UINT8},
    {"i2", DataType::INT16},     {"u2", DataType::UINT16},     {"i4", DataType::INT32},
    {"u4", DataType::UINT32},    {"i8", DataType::INT64},      {"u8", DataType::UINT64},
    {"f2", DataType::FLOAT16},   {"f4", DataType::FLOAT32},    {"f8", DataType::FLOAT64},
    {"c8", DataType::COMPLEX64}, {"c16", DataType::COMPLEX128}};

std::string_view WithoutByteOrder(std::string_view code) {
  return code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0);
}

// Codes such as <f4, |S7 and <M8[ns].
int64_t SizeOfCode(std::string_view text) {
  const std::string_view code = WithoutByteOrder(text);
  PADDLE_ENFORCE(!code.starts_with('O'),
                 errors::InvalidArgument("the dtype holds objects, which are pickled"));
  int64_t count = -1;
  if (code.find_first_of("biufcmMSaUV") == 0) {
    const bool has_unit = (code[0] == 'm' || code[0] == 'M') && code.ends_with(']');
    const char* end = code.data() + std::min(code.size(), has_unit ? code.find('[') : code.size());
    if (std::from_chars(code.data() + 1, end, count).ptr != end) count = -1;
  }
  PADDLE_ENFORCE_GE(count, 0, errors::InvalidArgument("unknown dtype '%s'", text.substr(0, 40)));
  return CheckedMul(count, code[0] == 'U' ? 4 : 1, kItemSize);
}

DDim ToShape(const PythonLiteral& shape) {
  PADDLE_ENFORCE_EQ(shape.kind, PythonLiteral::kTuple,
                    errors::InvalidArgument("a shape is not a tuple"));
  DDim dims;
  for (const PythonLiteral& extent : shape.items) {
    PADDLE_ENFORCE(extent.kind == PythonLiteral::kInteger && extent.integer >= 0,
                   errors::InvalidArgument("a shape holds %s", extent.source.substr(0, 40)));
    dims.push_back(extent.integer);
  }
  return dims;
}

int64_t SizeOfDescr(const PythonLiteral& descr);

int64_t SizeOfSubarray(const PythonLiteral& element, const PythonLiteral& shape) {
  return CheckedMul(SizeOfDescr(element), product(ToShape(shape)), kItemSize);
}

// A record lists (name, type) or (name, type, shape), with its padding as nameless fields.
int64_t SizeOfDescr(const PythonLiteral& descr) {
  if (descr.kind == PythonLiteral::kString) return SizeOfCode(descr.text);
  if (descr.kind == PythonLiteral::kTuple && descr.items.size() == 2) {
    return SizeOfSubarray(descr.items[0], descr.items[1]);
  }
  PADDLE_ENFORCE_EQ(descr.kind, PythonLiteral::kList,
                    errors::InvalidArgument("a dtype is neither a string nor a list of fields"));
  int64_t size = 0;
  for (const PythonLiteral& field : descr.items) {
    const auto& parts = field.items;
    PADDLE_ENFORCE(parts.size() == 2 || parts.size() == 3,
                   errors::InvalidArgument("a field is not (name, type) or (name, type, shape)"));
    size = CheckedAdd(
        size, parts.size() == 2 ? SizeOfDescr(parts[1]) : SizeOfSubarray(parts[1], parts[2]),
        kItemSize);
  }
  return size;
}

NpyType ToType(const PythonLiteral& descr, bool utf8) {
  NpyType type{.descr = std::string(descr.source), .utf8 = utf8, .item_size = SizeOfDescr(descr)};
  for (const auto& [code, dtype] : kNumbers) {
    if (WithoutByteOrder(descr.text) == code) type.number = dtype;
  }
  type.byte_swapped = descr.text.starts_with('>') && type.item_size > 1;
  return type;
}

const PythonLiteral& Entry(const PythonLiteral& dictionary, std::string_view key) {
  for (size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
    if (dictionary.items[i].text == key) return dictionary.items[i + 1];
  }
  throw errors::InvalidArgument("'%s' is missing", key);
}

// Fewer bytes where the file ends.
std::string ReadUpTo(const InputFile& file, int64_t offset, int64_t bytes) {
  std::string text(std::clamp<int64_t>(file.size() - offset, 0, bytes), '\0');
  file.ReadAt(offset, text.data(), std::ssize(text));
  return text;
}

}  // namespace

NpyType NpyType::Of(DataType dtype) {
  const char order = SizeOf(dtype) > 1 ? '<' : '|';
  for (const auto& [code, number] : kNumbers) {
    if (number == dtype) return {Format("'%s%s'", order, code), false, SizeOf(dtype), dtype};
  }
  return {Format("'%sV%d'", order, SizeOf(dtype)), false, SizeOf(dtype), dtype};
}

int64_t NpyHeader::data_bytes() const {
  return CheckedMul(product(dims), type.item_size, "the array's size in bytes");
}

Items NpyHeader::Describe(void* data) const {
  DDim in_memory = dims;
  if (fortran_order) std::ranges::reverse(in_memory);
  Items items = Items::Dense(data, in_memory, type.item_size,
                             type.byte_swapped ? DataType::UNDEFINED : type.number);
  items.dims = dims;
  if (fortran_order) std::ranges::reverse(items.strides);
  return items;
}

NpyHeader ParseNpyHeader(std::string_view dictionary, bool utf8) {
  const PythonLiteral entries = ParsePythonLiteral(dictionary);
  PADDLE_ENFORCE(entries.kind == PythonLiteral::kDict && entries.items.size() <= 6,
                 errors::InvalidArgument("expected a dictionary of three entries"));
  const PythonLiteral& order = Entry(entries, "fortran_order");
  PADDLE_ENFORCE_EQ(order.kind, PythonLiteral::kName,
                    errors::InvalidArgument("'fortran_order' is neither True nor False"));
  NpyHeader header{.type = ToType(Entry(entries, "descr"), utf8),
                   .dims = ToShape(Entry(entries, "shape")),
                   .fortran_order = order.text == "True"};
  header.data_bytes();  // Throws on overflow.
  return header;
}

NpyHeader ReadNpyHeader(const InputFile& file) {
  const std::string& path = file.path();
  const std::string start = ReadUpTo(file, 0, kMagic.size());
  PADDLE_ENFORCE(!start.starts_with("PK"),
                 errors::InvalidArgument("%s is an archive such as .npz, not a .npy file", path));
  PADDLE_ENFORCE_EQ(start, kMagic, errors::InvalidArgument("%s is not a .npy file", path));

  uint8_t version[2];
  file.ReadAt(kMagic.size(), version, sizeof version);
  PADDLE_ENFORCE(version[0] >= 1 && version[0] <= 3 && version[1] == 0,
                 errors::InvalidArgument("%s has .npy version %d.%d, not 1.0, 2.0 or 3.0", path,
                                         +version[0], +version[1]));
  const int64_t length_offset = kMagic.size() + sizeof version;
  const int64_t length_bytes = version[0] == 1 ? 2 : 4;
  uint32_t length = 0;
  file.ReadAt(length_offset, &length, length_bytes);
  PADDLE_ENFORCE_LE(length, kMaxHeaderBytes,
                    errors::InvalidArgument("%s has a header of %d bytes, over the limit of %d",
                                            path, length, kMaxHeaderBytes));
  std::string dictionary(length, '\0');
  file.ReadAt(length_offset + length_bytes, dictionary.data(), length);

  NpyHeader header;
  try {
    header = ParseNpyHeader(dictionary, version[0] == 3);
  } catch (const errors::InvalidArgument& error) {
    throw errors::InvalidArgument("cannot use the header of %s: %s", path, error.what());
  }
  header.data_offset = length_offset + length_bytes + length;
  const int64_t present = file.size() - header.data_offset;
  PADDLE_ENFORCE_GE(present, header.data_bytes(),
                    errors::InvalidArgument("%s is truncated: it holds %d of %d bytes of data",
                                            path, present, header.data_bytes()));
  // Repeated np.save to one open file. A result that replaced it would lose the later arrays.
  PADDLE_ENFORCE_NE(ReadUpTo(file, header.data_offset + header.data_bytes(), kMagic.size()), kMagic,
                    errors::InvalidArgument("%s holds more than one array", path));
  return header;
}

std::string EncodeNpyHeader(const NpyHeader& header) {
  std::string shape;
  for (const int64_t extent : header.dims) shape += Format("%d, ", extent);
  shape.resize(shape.size() - std::min(header.dims.size(), 2));  // One extent keeps its comma.
  std::string dictionary =
      Format("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }", header.type.descr,
             header.fortran_order ? "True" : "False", shape);

  const bool is_short = std::ssize(dictionary) + kAlignment < 1 << 16;
  const char version = header.type.utf8 ? 3 : is_short ? 1 : 2;
  const int64_t length_bytes = version == 1 ? 2 : 4;
  const int64_t prefix_bytes = std::ssize(kMagic) + 2 + length_bytes;
  const int64_t length =
      RoundUp(prefix_bytes + std::ssize(dictionary) + 1, kAlignment) - prefix_bytes;
  dictionary.resize(length - 1, ' ');
  return Format("%s%s%s%s%s\n", kMagic, version, '\0',
                std::string_view(reinterpret_cast<const char*>(&length), length_bytes), dictionary);
}

}  // namespace phi::inline v1
