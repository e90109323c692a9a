#include "harness/inputs/dtypes.hpp"

#include <array>

namespace ulpscope {
namespace {

struct Names {
  std::string_view type;
  std::string_view dtype;
};

constexpr auto known = std::to_array<Names>({{"f16", "float16"},
                                             {"f32", "float32"},
                                             {"f64", "float64"},
                                             {"f80", "longdouble"},
                                             {"bf16", "bfloat16"},
                                             {"e4m3", "float8_e4m3fn"},
                                             {"e5m2", "float8_e5m2"},
                                             {"e4m3fnuz", "float8_e4m3fnuz"},
                                             {"e5m2fnuz", "float8_e5m2fnuz"},
                                             {"c64", "complex64"},
                                             {"c128", "complex128"},
                                             {"i8", "int8"},
                                             {"i16", "int16"},
                                             {"i32", "int32"},
                                             {"i64", "int64"},
                                             {"u8", "uint8"},
                                             {"u16", "uint16"},
                                             {"u32", "uint32"}});

}  // namespace

std::string dtype_of(std::string_view type) {
  if (type.ends_with("_sat")) type.remove_suffix(4);
  for (const Names& names : known) {
    if (names.type == type) return std::string(names.dtype);
  }
  return std::string(type);
}

std::string type_of_dtype(std::string_view dtype) {
  dtype.remove_prefix(dtype.rfind('.') + 1);
  for (const Names& names : known) {
    if (names.dtype == dtype || names.type == dtype) return std::string(names.type);
  }
  return "";
}

}  // namespace ulpscope
