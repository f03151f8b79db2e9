#include "core/output/html/page.h"

#include "core/base/support/printable.h"

namespace pga {
namespace {

constexpr std::string_view styleSheet = R"(
:root { color-scheme: light dark; --ink: #1c2128; --faint: #5c6570; --paper: #fff; --card: #f2f4f7; --line: #d5dae0;
  --accent: #2563c0; --bad: #c0322b }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e7eb; --faint: #a3abb5; --paper: #1b1e23; --card: #272b32;
  --line: #3d434c; --accent: #7fb0f5; --bad: #f08079 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 68em;
  margin: 2em auto; padding: 0 1.2em; overflow-wrap: anywhere; print-color-adjust: exact }
h1 { font-size: 1.5em; margin: 0 } h2 { font-size: 1.15em; margin: 1.8em 0 .5em } h3 { font-size: 1em; margin: 0 0 .4em }
p { margin: .35em 0 } ul { margin: .3em 0; padding-left: 1.3em } code { font-size: .9em }
.faint, th { color: var(--faint) } .bad { color: var(--bad) }
.headline { background: var(--card); border-left: 4px solid var(--accent); padding: .7em 1em; margin: 1.1em 0 }
.headline > b { font-size: 1.2em }
.row { display: flex; flex-wrap: wrap; gap: .8em 1.5em } .row > * { flex: 1 1 9em } .maps > * { flex-basis: 30em }
.figure { background: var(--card); padding: .5em .9em } .figure b { display: block; font-size: 1.5em }
.wide { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25em .6em; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line) }
th { font-weight: normal; white-space: nowrap } .r { text-align: right; white-space: nowrap } td { min-width: 4em }
.map th, .map td { text-align: center; font-size: .78em; padding: .45em .1em; border: 1px solid var(--paper);
  white-space: nowrap; min-width: 0 }
.best { outline: 2px solid #e8401c; outline-offset: -2px; font-weight: bold }
.bar { display: flex; height: 1.5em; margin: .4em 0 } .key { display: inline-block; margin-right: 1.2em }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .35em }
details { border-bottom: 1px solid var(--line); padding: .3em 0 } summary { cursor: pointer }
summary b { display: inline-block; min-width: 4em } details p { margin-left: 1.1em }
svg { width: 100%; font-size: 12px } svg text { fill: var(--faint) } svg line { stroke: var(--line) }
svg .roof { stroke: var(--faint) }
.flame { position: relative; font-size: .82em } .flame div { position: absolute; height: 21px; line-height: 21px;
  overflow: hidden; white-space: nowrap; text-overflow: ellipsis; text-indent: 4px; box-shadow: inset -1px 0 var(--paper) }
)";

} // namespace

std::string escapedForHtml(std::string_view text)
{
    std::string escaped;
    for (const char c : printable(text)) {
        if (std::string_view("&<>\"'").find(c) == std::string_view::npos)
            escaped += c;
        else
            escaped += fmt::format("&#{};", static_cast<int>(c));
    }
    return escaped;
}

Html fillOf(Rgb color)
{
    return html("background:#{:06x};color:#{:06x}", color, inkOn(color));
}

Html sectionHtml(std::string_view title, const Html& content)
{
    return content.markup.empty() ? Html() : html("<h2>{}</h2>\n{}\n", title, content);
}

Html listHtml(const std::vector<std::string>& items)
{
    Html entries;
    for (const std::string& item : items)
        entries += html("<li>{}</li>\n", item);
    return items.empty() ? Html() : html("<ul>{}</ul>", entries);
}

Html tableHtml(const std::vector<std::vector<std::string>>& rows, std::string_view alignment)
{
    Html body;
    for (const std::vector<std::string>& row : rows) {
        Html cells;
        for (std::size_t column = 0; column < alignment.size(); ++column) {
            cells += html(R"(<{0} class="{1}">{2}</{0}>)", std::string_view(&row == &rows.front() ? "th" : "td"),
                          alignment.substr(column, 1), column < row.size() ? row[column] : std::string());
        }
        body += html("<tr>{}</tr>\n", cells);
    }
    return rows.size() < 2 ? Html() : html(R"(<div class="wide"><table>{}</table></div>)", body);
}

Html headlineHtml(std::string_view headline, const Html& detail)
{
    return html("<div class=\"headline\"><b>{}</b>{}</div>\n", headline, detail);
}

std::string pageOf(std::string_view title, std::string_view subtitle, const Html& body)
{
    return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} — PGA Explorer</title>
<style>{1}</style></head>
<body><h1>{0}</h1><p class="faint">{2}</p>
{3}<p class="faint">Made by PGA Explorer, an independent model of AWS Trainium and its compiler.</p></body></html>
)",
                title, Html{std::string(styleSheet)}, subtitle, body)
        .markup;
}

} // namespace pga
