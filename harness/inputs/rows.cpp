#include "harness/inputs/rows.hpp"

#include <algorithm>
#include <array>

#include "reference/support/text.hpp"

namespace ulpscope {
namespace {

constexpr int lines_sampled = 200;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

size_t comment_mark(std::string_view text) {
  // A spreadsheet writes these where a number was, as it does for -inf.
  for (const std::string_view error : {"#NAME?", "#NUM!", "#N/A", "#VALUE!", "#DIV/0!", "#REF!"}) {
    if (text.starts_with(error)) return 0;
  }
  if (text.starts_with('#')) return 1;
  const bool dashes = text.starts_with("--") &&
                      (text.size() == 2 || std::string_view("- \r\n").find(text[2]) != std::string_view::npos);
  return dashes || text.starts_with("//") ? 2 : 0;
}

// The first of these that at least half of the lines hold, outside quotes and comments.
char separator_of(std::string_view text) {
  constexpr std::string_view candidates = ";|\t,";
  std::array<int, candidates.size()> holders{};
  int lines = 0;
  while (!text.empty() && lines < lines_sampled) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string bare;
    bool quoted = false;
    for (size_t i = 0; i < end && (quoted || comment_mark(text.substr(i)) == 0); ++i) {
      quoted = quoted != (text[i] == '"');
      const bool padding = text[i] == '\t' && (bare.empty() || bare.back() == ',');
      if (!quoted && !padding && text[i] != ' ') bare += text[i];
    }
    bare.erase(bare.find_last_not_of('\t') + 1);
    lines += bare.empty() ? 0 : 1;
    for (size_t c = 0; c < candidates.size(); ++c) holders[c] += bare.find(candidates[c]) != std::string::npos ? 1 : 0;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (holders[c] > 0 && 2 * holders[c] >= lines) return candidates[c];
  }
  return ' ';
}

}  // namespace

std::string plain_text(std::string text) {
  text = replace_all(replace_all(std::move(text), "\u2212", "-"), "\u00a0", " ");
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  text.erase(0, text.find_first_not_of(" \t\r\n"));
  return lower_case(text);
}

Rows::Rows(std::string_view text, bool is_table)
    : rest_(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)), is_table_(is_table) {
  separator = separator_of(rest_);
}

bool Rows::next() {
  fields.clear();
  while (fields.empty() && !rest_.empty()) read_row();
  return !fields.empty();
}

void Rows::skip_blanks() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && (separator != '\t' || !is_table_)))
    rest_.remove_prefix(1);
}

bool Rows::at_end_of_row() const {
  return rest_.empty() || rest_[0] == '\n' || rest_[0] == '\r' || (splits_at_spaces() && comment_mark(rest_) != 0);
}

std::string Rows::read_field() {
  std::string field;
  for (bool quoted = !is_comment && rest_.starts_with('"'); quoted;) {
    const size_t close = rest_.find('"', 1);
    is_unclosed = close == std::string_view::npos;
    field += rest_.substr(1, close - 1);
    rest_.remove_prefix(is_unclosed ? rest_.size() : close + 1);
    quoted = rest_.starts_with('"');
    if (quoted) field += '"';
  }
  lines_passed_ += std::ranges::count(field, '\n');
  const auto ends_field = [&](char c) {
    return c == separator || (c == ',' && separator == ' ') || ((c == ' ' || c == '\t') && splits_at_spaces());
  };
  for (; !at_end_of_row() && !ends_field(rest_[0]); rest_.remove_prefix(1)) field += rest_[0];
  skip_blanks();
  if (!rest_.empty() && ends_field(rest_[0])) rest_.remove_prefix(1);
  return plain_text(std::move(field));
}

void Rows::read_row() {
  line = ++lines_passed_;
  skip_blanks();
  is_comment = comment_mark(rest_) != 0;
  rest_.remove_prefix(comment_mark(rest_));
  is_mark_attached = is_comment && !rest_.starts_with(' ') && !rest_.starts_with('\t');
  for (skip_blanks(); !at_end_of_row(); skip_blanks()) fields.push_back(read_field());
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
}

}  // namespace ulpscope
