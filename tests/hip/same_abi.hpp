#pragma once

// Whether our untyped prototypes are called as the vendors' typed ones are.

#include <type_traits>

namespace ulpscope {

// Handles and device addresses are opaque words to us, and enumerations are ints.
template <class Ours, class Theirs>
consteval bool same_abi() {
  using O = std::remove_cv_t<Ours>;
  using T = std::remove_cv_t<Theirs>;
  if constexpr (std::is_same_v<O, void*> || std::is_same_v<O, const void*>) {
    return std::is_pointer_v<T>;
  } else if constexpr (std::is_pointer_v<O> && std::is_pointer_v<T>) {
    return same_abi<std::remove_pointer_t<O>, std::remove_pointer_t<T>>();
  } else if constexpr (std::is_enum_v<T>) {
    return std::is_same_v<O, int> && sizeof(T) == sizeof(int);
  } else {
    return std::is_same_v<O, T> || (std::is_same_v<O, unsigned long long> && std::is_same_v<T, void*>);
  }
}

template <class Ours, class Theirs>
constexpr bool same_call = false;

template <class Result, class... Ours, class TheirResult, class... Theirs>
requires(sizeof...(Ours) ==
         sizeof...(Theirs)) constexpr bool same_call<Result (*)(Ours...), TheirResult (*)(Theirs...)> =
    same_abi<Result, TheirResult>() && (same_abi<Ours, Theirs>() && ...);

static_assert(!same_call<int (*)(int), int (*)(long)> && !same_call<int (*)(int*), int (*)(long*)>);
static_assert(!same_call<int (*)(int), int (*)(int, int)> && !same_call<int (*)(void*), int (*)(int)>);

}  // namespace ulpscope

// For the tables' lists.
#define ULPSCOPE_CHECK(Table, member, symbol) \
  static_assert(same_call<decltype(Table::member), decltype(&(symbol))>, #symbol);
#define ULPSCOPE_BYTES(Table, member, symbol) +sizeof(void*)  // NOLINT(bugprone-macro-parentheses)
