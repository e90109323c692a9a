#include "reports/html/page.hpp"

#include "reference/support/embedded.hpp"
#include "reports/html/data.hpp"

namespace ulpscope {

std::span<const EmbeddedFile> html_assets();

namespace {

// The modules are joined into one, in which they see each other without imports.
std::string_view without_imports(std::string_view module) {
  const size_t last = module.rfind(".js\";\n");
  return last == std::string_view::npos ? module : module.substr(module.find('\n', last));
}

// JSON has '<' only within strings. Without any, no text can end the script element or open a comment in it.
std::string inert(std::string_view json) {
  std::string text;
  text.reserve(json.size());
  for (const char c : json) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

std::string page_with(std::string_view data) {
  std::string page;
  std::string styles;
  std::string scripts;
  for (const auto& [name, text] : html_assets()) {
    if (name.ends_with(".html")) page = text;
    if (name.ends_with(".css")) styles += text;
    if (name.ends_with(".js")) scripts += without_imports(text);
  }
  page.insert(page.find("</body>"), R"(<script type="application/json" id="data">)" + inert(data) +
                                        "</script>\n<script type=\"module\">\n" + scripts + "</script>\n");
  return page.insert(page.find("</head>"), "<style>\n" + styles + "</style>\n");
}

}  // namespace

std::string to_html(const Report& report) { return page_with(html::page_data(report)); }
std::string to_html(const Comparison& comparison) { return page_with(html::page_data(comparison)); }

}  // namespace ulpscope
