#pragma once

#include "steplog/analysis/json_value.hpp"
#include "steplog/analysis/survey.hpp"

namespace steplog::detail {

Json info_json(std::string_view recording, const Survey& survey);
std::string info_text(std::string_view recording, const Survey& survey);

}  // namespace steplog::detail
