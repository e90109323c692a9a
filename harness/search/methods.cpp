#include "harness/search/methods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/search/hunts/hunt.hpp"

namespace ulpscope {
namespace {

constexpr double fading = 0.9;
// Beside the best method's, so that each is still tried.
constexpr double least_weight = 0.05;
// A hunt's inputs are chosen one by one on the host, so more of them would make a count take a GPU several times as
// long.
constexpr double most_hunted_on_gpu = 0.1;  // of the cost

}  // namespace

Methods::Methods(int arity, bool on_host) : accounts_{{{Method::sample}}}, on_host_(on_host) {
  for (const Method& sieve : sieves) accounts_.push_back({sieve});
  // A GPU samples faster than the host can scan.
  if (arity == 1 && on_host) accounts_.push_back({{Method::scan, 0, 2048}});
}

bool Methods::can_afford(double inputs_per_line) const { return inputs_per_line >= (on_host_ ? 0x1p12 : 0x1p21); }

double Methods::cost_of(const Method& method) const {
  return (method.inputs + 512) * (on_host_ ? 2 : 640) + (method.kind == Method::scan ? 1 << (scan_width - 6) : 0);
}

// A GPU's are longer, because the last hunts of each wait out many round trips.
size_t Methods::hunts_in_generation(const Method& method, double inputs) const {
  return static_cast<size_t>((on_host_ ? 1 : 3) * inputs / cost_of(method));
}

Method& Methods::next() {
  auto account = std::ranges::find(accounts_, 0.0, &Account::cost);
  if (account == accounts_.end()) account = std::ranges::max_element(accounts_, {}, &Account::credit);
  last_ = account - accounts_.begin();
  return account->method;
}

void Methods::charge(double cost, double yield) {
  accounts_[last_].yield += yield;
  accounts_[last_].cost += cost;
  accounts_[last_].credit -= cost;
  std::vector<double> weights;
  for (Account& account : accounts_) {
    account.yield *= fading;
    account.cost *= fading;
    // The yield is a small count, which may be 0 by chance.
    const double rate = account.cost > 0 ? (account.yield + 0.3) / account.cost : 0;
    weights.push_back(rate * rate);
  }
  const double best = std::ranges::max(weights);
  for (double& weight : weights) weight = std::max(weight / best, least_weight);
  const double hunts = std::accumulate(weights.begin() + 1, weights.end(), 0.0);
  const double hunted = std::min(hunts / (hunts + weights[0]), on_host_ ? 1 : most_hunted_on_gpu);
  accounts_[0].credit += cost * (1 - hunted);
  for (size_t i = 1; i < accounts_.size(); ++i) accounts_[i].credit += cost * hunted * weights[i] / hunts;
}

}  // namespace ulpscope
