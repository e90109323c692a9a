#include "harness/inputs/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/inputs/dtypes.hpp"
#include "harness/inputs/rows.hpp"
#include "reference/formats.hpp"
#include "reference/support/files.hpp"
#include "reports/phrases.hpp"

namespace ulpscope {
namespace {

using Words = std::vector<std::string>;
constexpr size_t absent = std::string::npos;
constexpr size_t most_headings = 20;

bool is_digits(std::string_view text, std::string_view digits = "0123456789") {
  return !text.empty() && text.find_first_not_of(digits) == absent;
}

// Whether it was meant for a number, even if it is not one.
bool looks_numeric(std::string_view text) {
  return text.find_first_of("0123456789+-.#") == 0 || text.starts_with("bits:") || text == "inf" ||
         text == "infinity" || text == "nan" || text == "snan";
}

// The number of digits of 0x3f800000, which may be a bit pattern or a whole number. 0 for any other text.
size_t bare_hex_digits(std::string_view text) {
  return text.starts_with("0x") && is_digits(text.substr(2), "0123456789abcdef") ? text.size() - 2 : 0;
}

size_t pattern_digits(const Format& format) { return (format.width + 3) / 4; }

// "1,234" but not "0,234" or "1,23".
bool may_group_thousands(std::string_view text) {
  text.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const size_t comma = text.find(',');
  return comma <= 3 && text.size() == comma + 4 && text[0] != '0' && is_digits(text, "0123456789,");
}

size_t place_of(const Words& header, const std::string& name) {
  const auto found = std::ranges::find(header, name);
  return found == header.end() ? absent : found - header.begin();
}

// Where each column is, or nothing if this row does not name them all.
std::vector<size_t> places_of(const Words& columns, const Words& row) {
  std::vector<size_t> places;
  for (const std::string& column : columns) {
    const size_t place = is_digits(column) ? parse_count("--column", column) - 1 : place_of(row, plain_text(column));
    if (place == absent) return {};
    places.push_back(place);
  }
  return places;
}

// A title or the columns' names: nothing in the places of the numbers looks like one.
bool is_heading(const Rows& rows, const std::vector<size_t>& places) {
  if (places.empty()) {
    // A title of several words may hold a year or a count.
    const auto is_word = [&](const std::string& field) {
      return !looks_numeric(field) || (rows.fields.size() > 2 && is_digits(field));
    };
    return !looks_numeric(rows.fields[0]) && std::ranges::all_of(rows.fields, is_word);
  }
  return std::ranges::none_of(places,
                              [&](size_t i) { return i < rows.fields.size() && looks_numeric(rows.fields[i]); });
}

// "#1,0.5" may be a row with a name. A mark before a number that is read, or before a dtype, can only be a comment's.
bool may_be_row(const Rows& comment, const Words& header, const std::vector<size_t>& places) {
  if (!comment.is_mark_attached || places.empty() || place_of(header, "dtype") == 0) return false;
  return std::ranges::all_of(places, [&](size_t i) {
    return i > 0 && i < comment.fields.size() && looks_numeric(comment.fields[i]) &&
           comment.fields[i].find_first_not_of("+-.#") != absent;
  });
}

std::string listed(const Words& words) { return printable(fmt::format("{}", fmt::join(words, ", ")).substr(0, 200)); }

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, std::string name, const Words& columns)
    : name_(std::move(name)), is_core_math_(path.extension() == ".wc"), has_columns_(!columns.empty()) {
  const std::string text = read_file(path, max_mebibytes);
  if (text.find('\0') != absent) throw UsageError(name_ + " is not UTF-8 text; save it as CSV or plain text in UTF-8");
  if (std::ranges::count(columns, "0") != 0) throw UsageError("--column counts from 1");
  read(text, columns);
  if (lines_.empty()) throw UsageError(name_ + " holds no inputs");
  settle_decimal_mark();
}

std::string InputFile::at(size_t line, std::string_view message) const {
  return fmt::format("{}:{}: {}", name_, line, printable(message));
}

void InputFile::read(std::string_view text, const Words& columns) {
  Rows rows(text, has_columns_);
  std::vector<size_t> places = places_of(columns, {});
  const bool by_name = has_columns_ && places.empty();
  std::vector<size_t> skipped;
  Words widest;
  while (rows.next()) {
    Words& fields = rows.fields;
    if (rows.is_unclosed) throw UsageError(at(rows.line, "a quote is never closed"));
    if (by_name && places.empty()) {
      // numpy.savetxt writes its header as a comment.
      places = places_of(columns, header_ = fields);
      if (!rows.is_comment && places.empty()) skipped.push_back(rows.line);
      if (!rows.is_comment && fields.size() > widest.size()) widest = fields;
      for (const size_t place : places) {
        if (place < fields.size() && std::ranges::count(fields, fields[place]) > 1)
          throw UsageError(at(rows.line, fmt::format("two columns are named '{}'; give its number", fields[place])));
      }
      if (skipped.size() > most_headings) break;
      continue;
    }
    if (may_be_row(rows, header_, places)) {
      throw UsageError(at(rows.line,
                          "it starts like a comment, but holds a case; put its first field in quotes, or a space "
                          "after the comment's mark"));
    }
    if (rows.is_comment || fields == header_) continue;
    if (!by_name && lines_.empty() && skipped.size() < most_headings && is_heading(rows, places)) {
      skipped.push_back(rows.line);
      header_ = fields;
      continue;
    }
    if (by_name && rows.separator == ',' && fields.size() > header_.size()) {
      throw UsageError(at(rows.line, fmt::format("it has {} fields, but the header has {}; is a comma a decimal mark?",
                                                 fields.size(), header_.size())));
    }
    if (lines_.size() == max_cases) throw UsageError(fmt::format("{} is over the limit of {} cases", name_, max_cases));

    Line line{static_cast<u32>(rows.line), static_cast<u32>(values_.size())};
    const auto field = [&](size_t place) {
      if (place >= fields.size() || fields[place].empty())
        throw UsageError(at(rows.line, fmt::format("there is nothing in column {}", place + 1)));
      return fields[place];
    };
    if (const size_t place = place_of(header_, "dtype"); place != absent && has_columns_) {
      line.type = type_of_dtype(field(place));
      if (line.type.empty()) throw UsageError(at(rows.line, unknown_name("dtype", field(place), {})));
    }
    for (const size_t place : places) values_.push_back(field(place));
    // CORE-MATH notes the errno that a case sets.
    if (!has_columns_ && fields.size() > 1 && (fields.back() == "erange" || fields.back() == "edom")) fields.pop_back();
    if (!has_columns_) std::ranges::move(fields, std::back_inserter(values_));
    line.count = values_.size() - line.first;
    lines_.push_back(std::move(line));
  }
  if (by_name && places.empty() && !header_.empty()) {
    throw UsageError(
        fmt::format("{} has no header with the column {}; it has {}", name_, listed(columns), listed(widest)));
  }
  if (!skipped.empty()) fmt::print(stderr, "{}: line {} taken for a heading.\n", name_, fmt::join(skipped, ", "));
}

void InputFile::settle_decimal_mark() {
  const auto has = [](char mark) { return [mark](const std::string& value) { return value.find(mark) != absent; }; };
  const auto comma = std::ranges::find_if(values_, has(','));
  if (comma == values_.end()) return;
  const bool proven = std::ranges::any_of(
      values_, [&](const std::string& value) { return has(',')(value) && !may_group_thousands(value); });
  const bool has_points =
      std::ranges::any_of(values_, [&](const std::string& value) { return has('.')(value) && !has('x')(value); });
  if (!proven || has_points) {
    const Line& line = *--std::ranges::upper_bound(lines_, comma - values_.begin(), {}, &Line::first);
    throw UsageError(at(line.number, fmt::format("the comma in '{}' may or may not be a decimal mark; write numbers "
                                                 "with a point and no groups",
                                                 comma->substr(0, 80))));
  }
  for (std::string& value : values_) {
    if (std::ranges::count(value, ',') == 1) value[value.find(',')] = '.';
  }
}

// Programs drop leading zeros, so one pattern of full width speaks for the column.
bool InputFile::holds_bit_patterns(const Format& format, int argument) const {
  return !is_core_math_ && std::ranges::any_of(lines_, [&](const Line& line) {
    return (!line.type.empty() && format.is_real()) ||
           (argument < static_cast<int>(line.count) &&
            bare_hex_digits(values_[line.first + argument]) == pattern_digits(format));
  });
}

Bits InputFile::value_of(const Line& line, int argument, const Format& format, bool as_bits) const {
  const std::string& text = values_[line.first + argument];
  const size_t digits = bare_hex_digits(text);
  if (digits != 0 && !as_bits && format.is_real() && !is_core_math_ && !is_digits(text.substr(2), "0")) {
    throw OtherType(
        at(line.number,
           fmt::format(
               "'{0}' has not the {1} digits of a bit pattern of {2}; choose its --type, or write bits:{0} or {0}p0",
               text.substr(0, 40), pattern_digits(format), name_of(format))));
  }
  try {
    return parse_number(format, digits != 0 && as_bits ? "bits:" + text : text);
  } catch (const UsageError& error) {
    const std::string message = at(line.number, error.what());
    if (message.find("is not a number") == absent) throw OtherType(message);
    throw UsageError(message);
  }
}

std::vector<Args> InputFile::cases(const Signature& signature) const {
  std::array<bool, max_arity> as_bits{};
  for (int a = 0; a < signature.arity; ++a) as_bits[a] = holds_bit_patterns(signature.args[a], a);
  const Format& main = signature.args[signature.args[0].is_real() ? 0 : signature.arity - 1];
  std::string type(name_of(main));
  if (signature.complex_args && main.width >= 32) type = fmt::format("c{}", 2 * main.width);

  std::vector<Args> cases;
  bool rounded = false;
  for (const Line& line : lines_) {
    if (!line.type.empty() && line.type != type) continue;
    if (static_cast<int>(line.count) != signature.arity) {
      const std::string advice = has_columns_                                     ? "give --column one for each"
                                 : static_cast<int>(line.count) < signature.arity ? "a line holds them all"
                                 : header_.size() == line.count
                                     ? fmt::format("choose with --column from {}", listed(header_))
                                     : "choose with --column, or write a decimal comma as a point";
      throw UsageError(at(line.number, fmt::format("expected {} number{}, but found {}; {}", signature.arity,
                                                   signature.arity == 1 ? "" : "s", line.count, advice)));
    }
    Args& args = cases.emplace_back();
    for (int a = 0; a < signature.arity; ++a) {
      const Format& format = signature.args[a];
      const std::string& text = values_[line.first + a];
      args[a] = value_of(line, a, format, as_bits[a]);
      if (rounded || format.precision >= 53 || text.find('p') == absent) continue;
      rounded = parse_number(format, text, Rounding::up) != parse_number(format, text, Rounding::down);
      if (rounded)
        fmt::print(stderr, "warning: {}\n",
                   at(line.number, fmt::format("{} and any like it are rounded to {}", text, name_of(format))));
    }
  }
  if (cases.empty()) throw OtherType(fmt::format("{} has no row whose dtype is {}", name_, dtype_of(type)));
  if (cases.size() < lines_.size())
    fmt::print(stderr, "{}: {} of {} rows are of {}.\n", name_, cases.size(), lines_.size(), dtype_of(type));
  return cases;
}

}  // namespace ulpscope
