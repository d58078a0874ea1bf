#pragma once

namespace steplog::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_instance = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_instance<Template<Args...>, Template> = true;

/// Whether T is made from one of these templates.
template <class T, template <class...> class... Templates>
inline constexpr bool is_one_of = (is_instance<T, Templates> || ...);

}  // namespace steplog::detail
