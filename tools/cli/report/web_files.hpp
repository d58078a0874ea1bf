#pragma once

#include <string_view>

namespace steplog::cli {

/// The files in web/, which the build embeds. The HTML files are templates for fmt, with named fields.
namespace web {
extern const std::string_view report_css;
extern const std::string_view report_html;
extern const std::string_view result_html;
extern const std::string_view timeline_html;
}  // namespace web

}  // namespace steplog::cli
