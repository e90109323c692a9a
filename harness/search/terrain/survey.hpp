#pragma once

#include "harness/search/terrain/terrain.hpp"

namespace ulpscope {

// Every binade, and the surroundings of every landmark and of the known inputs at several scales. `most` is roughly
// how many sites the budget can bear.
std::vector<Site> survey_sites(const Terrain& terrain, const std::vector<Args>& known, u64 most, Random& random);

// The places nearest to these surveyed sites whose results are just under a power of two.
std::vector<Site> sites_under_powers_of_two(const Terrain& terrain, std::span<const Site> sites, Random& random);

}  // namespace ulpscope
