#pragma once

// Inputs and results as reports and the command line write them.

#include <string>
#include <vector>

#include "reference/oracle.hpp"
#include "reports/model.hpp"

namespace ulpscope {

std::vector<Value> argument_values(const Signature& signature, const Args& args);
Value result_value(const Signature& signature, const Outputs& outputs);

// `positions` is the subject's.
Case to_case(const Signature& signature, const Args& args, const Outputs& got, const Verdict& verdict, u64 index,
             int positions = 1);

// One word for each argument, or for each part of one; "1,2" counts as two. Throws UsageError.
Args parse_arguments(const Signature& signature, const std::vector<std::string>& words);

}  // namespace ulpscope
