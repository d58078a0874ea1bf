#pragma once

#include <string_view>

namespace steplog::detail {

inline constexpr std::string_view html_style = R"(
:root { color-scheme: light dark; --page: #f3f4f7; --card: #fff; --ink: #1c2030; --dim: #626a80; --line: #dfe2ea;
  --good: #1a7f45; --bad: #c62b3a; --odd: #7544c4; --warn: #9a6400; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12141c; --card: #1c1f2b; --ink: #e3e6f0; --dim: #99a0b5; --line: #32374a; }
}
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1040px; margin: auto; padding: 16px 20px 48px; overflow-wrap: anywhere; }
section { margin-top: 20px; padding: 16px 22px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
h1 { margin-bottom: 0; }
h2 { margin: 0; font-size: 19px; }
h3 { margin: 22px 0 6px; color: var(--dim); font-size: 12px; letter-spacing: .06em; text-transform: uppercase; }
p, ul { margin: 6px 0; }
a { color: inherit; }
code, pre, .tree { font: 13px/1.6 ui-monospace, monospace; }
pre { margin: 0; padding: 10px 12px; background: var(--page); border-radius: 6px; white-space: pre-wrap; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 10px; text-align: left; vertical-align: top; }
td + th { width: 30%; }
tr > :first-child { width: 1%; white-space: nowrap; }
tr + tr { border-top: 1px solid var(--line); }
.lead { font-size: 17px; }
.dim, .scale, figcaption { color: var(--dim); }
.here { background: #c62b3a22; }
.badge { padding: 2px 10px; border-radius: 99px; color: #fff; font-size: 13px; font-weight: 600; vertical-align: middle; }
.exit0 { background: var(--good); } .exit1 { background: var(--bad); }
.exit2 { background: var(--odd); } .exit3 { background: var(--warn); }
.tag { margin-right: 6px; padding: 1px 8px; border: 1px solid var(--line); border-radius: 5px; font-size: 13px; }
.timeline { height: 14px; margin-top: 14px; background: var(--line); border-radius: 4px; overflow: hidden; }
.timeline div { box-sizing: border-box; height: 100%; background: var(--good); border-right: 4px solid var(--bad); }
.scale { display: flex; justify-content: space-between; font-size: 13px; }
.tree details > :not(summary) { margin-left: 20px; }
.tree summary { cursor: pointer; }
.leaf b { margin-right: 14px; color: var(--bad); }
.cause { margin-bottom: 12px; padding-left: 14px; border-left: 3px solid var(--bad); }
.pictures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 10px; }
figure { margin: 0; }
img, svg { width: 100%; height: auto; border-radius: 6px; }
)";

}  // namespace steplog::detail
