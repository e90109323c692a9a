#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

// Cuts a list or a table, as people and spreadsheets write them, into rows of fields.
class Rows {
 public:
  // In a table a field may hold spaces and #, unless spaces are all that separate the fields.
  Rows(std::string_view text, bool is_table);

  // Moves to the next row that is not blank. Returns false at the end.
  bool next();

  std::vector<std::string> fields;  // trimmed, unquoted, in lower case, and without empty ones at the end
  size_t line = 0;                  // where the row starts
  bool is_comment = false;          // the fields are then what follows the mark
  bool is_mark_attached = false;    // no blank follows the mark, so it may be the start of a field
  bool is_unclosed = false;         // a quote runs on to the end of the text
  char separator = ' ';

 private:
  void read_row();
  std::string read_field();
  void skip_blanks();
  [[nodiscard]] bool at_end_of_row() const;
  [[nodiscard]] bool splits_at_spaces() const { return !is_table_ || separator == ' '; }

  std::string_view rest_;
  bool is_table_;
  size_t lines_passed_ = 0;
};

// Trimmed and in lower case, with typographic minus signs and spaces made plain.
std::string plain_text(std::string text);

}  // namespace ulpscope
