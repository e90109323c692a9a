#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "reports/json.hpp"
#include "reports/json/bins.hpp"
#include "reports/json/fields.hpp"

namespace ulpscope {
namespace {

// A line for each field of a result and for each case, so that a stored baseline diffs well.
template <class T>
constexpr bool spread = std::is_same_v<T, Report> || std::is_same_v<T, Result> || std::is_same_v<T, GateResult>;

class Writer {
 public:
  std::string text;

  void write(const std::string& value) {
    text += nlohmann::json(value).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  template <class T>
  requires std::is_arithmetic_v<T>
  void write(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(value)) return write(std::string(value < 0 ? "-inf" : "inf"));
    }
    text += fmt::format("{}", value);
  }

  template <class T>
  requires std::is_enum_v<T>
  void write(T value) { write(json::names_of(value)[value]); }

  void write(const Scalar& value) {
    std::visit([this](const auto& held) { this->write(held); }, value);
  }

  void write(const Value& value) { value.size() == 1 ? write(value.front()) : write_list(value, false); }
  void write(const std::vector<PlotBin>& bins) { write(pack_bins(bins)); }

  template <class T>
  void write(const std::optional<T>& value) {
    write(*value);
  }

  template <class T>
  void write(const std::vector<T>& items) {
    write_list(items, json::Record<T> && open_);
  }

  template <class T, size_t Count>
  void write(const std::array<T, Count>& items) {
    write_list(items, false);
  }

  template <class Key, class T>
  void write(const std::map<Key, T>& items) {
    group('{', '}', json::Record<T> && !items.empty(), [&](const auto& next) {
      for (const auto& [key, value] : items) {
        next();
        write(key);
        text += ": ";
        write(value);
      }
    });
  }

  template <json::Record T>
  void write(const T& record) {
    [[maybe_unused]] static const T blank{};
    group('{', '}', spread<T>, [&](const auto& next) {
      const auto key = [&](std::string_view name) {
        next();
        text += fmt::format("\"{}\": ", name);
      };
      if constexpr (std::is_same_v<T, Report>) {
        key("format");
        text += "\"ulpscope-report\"";
        key("version");
        write(report_version);
      }
      json::fields(record, [&]<class Member>(std::string_view name, Member T::*member, unsigned flags) {
        if ((flags & (json::required | json::always)) == 0 && record.*member == blank.*member) return;
        key(name);
        if constexpr (std::is_same_v<Member, std::uint64_t>) {
          if ((flags & json::steps) != 0 && record.*member == unbounded_steps) return write(std::string("inf"));
        }
        write(record.*member);
      });
    });
  }

 private:
  template <class List>
  void write_list(const List& items, bool lines) {
    group('[', ']', lines && !items.empty(), [&](const auto& next) {
      for (const auto& item : items) {
        next();
        write(item);
      }
    });
  }

  // `body` calls its argument before each item.
  template <class Body>
  void group(char opening, char closing, bool lines, const Body& body) {
    const bool was_open = std::exchange(open_, lines);
    const auto break_line = [&] { text.append("\n").append(2 * depth_, ' '); };
    text += opening;
    ++depth_;
    bool first = true;
    body([&] {
      if (!std::exchange(first, false)) text += lines ? "," : ", ";
      if (lines) break_line();
    });
    --depth_;
    if (lines) break_line();
    text += closing;
    open_ = was_open;
  }

  size_t depth_ = 0;
  bool open_ = true;  // the enclosing group has a line for each item
};

}  // namespace

std::string to_json(const Report& report) {
  Writer writer;
  writer.write(report);
  return std::move(writer.text) + "\n";
}

}  // namespace ulpscope
