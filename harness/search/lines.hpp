#pragma once

#include <functional>

#include "harness/search/terrain/terrain.hpp"

namespace ulpscope {

// A line of descent: a site of the survey, and the worst of the sites that were bred from it.
class Line {
 public:
  // Lines are kept in the order of their numbers.
  Line(Site founder, size_t number);

  // How many of a brood's best become parents in the next generation.
  static size_t favourites_among(size_t brood) { return std::min<size_t>((brood + 11) / 12, 32); }

  [[nodiscard]] const Site& best() const { return elite_[0].site; }
  // `count` is the size of the sample that it will get, or 0 if it will be hunted.
  [[nodiscard]] Site child(const Terrain& terrain, u64 count, Random& random) const;
  // The error that a child needs to be of interest.
  [[nodiscard]] double bar() const { return elite_[std::min(trials_ / 8, elite_.size() - 1)].site.error; }

  // How large an error it may come to. With more `hope`, a long tail counts for more than a high start.
  [[nodiscard]] double promise(double hope) const;

  // Takes in the best of a brood, but for those that `is_free` says belong to another line.
  // Returns how many joined the elite.
  size_t adopt(std::vector<const Site*> brood, const Terrain& terrain, const std::function<bool(const Site&)>& is_free);

 private:
  struct Member {
    Site site;
    std::optional<u64> result;
  };

  [[nodiscard]] const Site& any_parent(Random& random) const;

  std::vector<Member> recent_;  // the best of the last generation, which move quickly
  std::vector<Member> elite_;   // the best of all, which show where the tail is heaviest
  size_t trials_ = 1;
};

// Gives each line its children. A child that strays into another line's niche is dropped unless it does better there,
// or else every line would soon settle wherever large errors come easiest, which is seldom where the largest are.
// Returns how many joined an elite.
size_t adopt(std::vector<Line>& lines, std::span<const Site> children, const Terrain& terrain);

// Keeps the lines with the largest errors, and the most promising of other niches. Those get nearly half of the places
// at first, and fewer as `youth` falls from 1 to 0.
void thin_out(std::vector<Line>& lines, size_t places, double youth, const Terrain& terrain);

}  // namespace ulpscope
