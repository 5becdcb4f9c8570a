#include "phi/core/data_type.h"

#include <gtest/gtest.h>

#include <cmath>

namespace phi {
namespace {

template <typename T>
class SmallFloatTest : public testing::Test {};
using SmallFloats = testing::Types<float16, bfloat16, float8_e4m3fn, float8_e5m2>;
TYPED_TEST_SUITE(SmallFloatTest, SmallFloats);

TYPED_TEST(SmallFloatTest, EveryNumberSurvivesARoundTrip) {
  for (uint32_t bits = 0; bits < 1U << (8 * sizeof(TypeParam)); ++bits) {
    TypeParam value{};
    value.x = static_cast<typename TypeParam::Bits>(bits);
    const TypeParam back(static_cast<float>(value));
    ASSERT_TRUE(std::isnan(float{value}) ? std::isnan(float{back}) : back.x == bits) << bits;
  }
}

TEST(SmallFloat, RoundsToNearestEvenAndOverflows) {
  EXPECT_EQ(float16(1.0).x, 0x3C00);
  EXPECT_EQ(float{float16(2049.0)}, 2048.0F);
  EXPECT_EQ(float{float16(2051.0)}, 2052.0F);
  EXPECT_EQ(float{float16(65519.0)}, 65504.0F);
  EXPECT_TRUE(std::isinf(float{float16(65520.0)}));
  EXPECT_EQ(float16(std::ldexp(1.0, -24)).x, 1);
  EXPECT_EQ(bfloat16(-2.0).x, 0xC000);
  EXPECT_EQ(float{float8_e4m3fn(448.0)}, 448.0F);
  EXPECT_TRUE(std::isnan(float{float8_e4m3fn(500.0)}));
  EXPECT_EQ(float{float8_e5m2(57344.0)}, 57344.0F);
}

TEST(DataType, HasNamesAndSizes) {
  for (const DataType dtype : kAllDataTypes) {
    EXPECT_EQ(StringToDataType(DataTypeToString(dtype)), dtype);
  }
  EXPECT_EQ(StringToDataType("float33"), std::nullopt);
  EXPECT_EQ(SizeOf(kDataTypeOf<complex128>), 16);
  EXPECT_EQ(SizeOf(DataType::FLOAT8_E5M2), 1);
}

}  // namespace
}  // namespace phi
