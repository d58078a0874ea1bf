#pragma once

#include <string_view>

/// The files in web/, which the build embeds. The HTML file is a template for fmt, with named fields.
namespace steplog::cli::web {

extern const std::string_view inspect_html;
extern const std::string_view inspect_css;
// The scripts, which the page has in this order.
extern const std::string_view cells_js;
extern const std::string_view samples_js;
extern const std::string_view elements_js;
extern const std::string_view timeline_js;
extern const std::string_view tree_js;
extern const std::string_view details_js;
extern const std::string_view page_js;

}  // namespace steplog::cli::web
