#pragma once

// The names that NumPy and PyTorch give our types.

#include <string>
#include <string_view>

namespace ulpscope {

// "float32" for "f32".
std::string dtype_of(std::string_view type);

// "f32" for "np.float32", "torch.float32", "float32" or "f32". Empty if it is unknown.
std::string type_of_dtype(std::string_view dtype);

}  // namespace ulpscope
