#include "cli/svg_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "lib/text/utf8.h"

namespace firth::cli {
namespace {

constexpr double kFontSize = 14;
constexpr std::array kColors = {"#1f6fb2", "#c9571a", "#22855a", "#9a4fb0",
                                "#b3324b", "#7a6418", "#11818f", "#5b6470"};

// XML has no way at all to write most control characters, U+FFFE or U+FFFF.
std::string XmlText(std::string word) {
  std::ranges::replace_if(word, [](unsigned char c) { return c < ' '; }, '?');
  return absl::StrReplaceAll(
      word, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", "?"}, {"\uFFFF", "?"}});
}

struct Box {
  double left, top, width, height;

  double Overlap(const Box& other) const {
    const double across =
        std::min(left + width, other.left + other.width) - std::max(left, other.left);
    const double down = std::min(top + height, other.top + other.height) - std::max(top, other.top);
    return std::max(0.0, across) * std::max(0.0, down);
  }
};

// Of the places around a dot, the first that covers the least of what is drawn.
Box PlaceLabel(const Box& dot, const std::string& word, const std::vector<Box>& drawn) {
  double width = 0;
  for (const char32_t point : CodePoints(word)) width += kFontSize * (point < 0x2E80 ? 0.58 : 1);
  std::vector<Box> places;
  for (const double rise : {0.0, -0.6, 0.6, -1.2, 1.2}) {
    for (const double left : {dot.left + dot.width + 2, dot.left - width - 2}) {
      places.push_back(
          {left, dot.top + dot.height / 2 + (rise - 0.5) * kFontSize, width, kFontSize});
    }
  }
  return std::ranges::min(places, {}, [&](const Box& place) {
    double covered = 0;
    for (const Box& other : drawn) covered += place.Overlap(other);
    return covered;
  });
}

}  // namespace

std::string DrawMap(const v1::ProjectResponse& map, const v1::ClusterResponse& groups) {
  const auto& points = map.points();
  const auto [west, east] = std::ranges::minmax(points, {}, &v1::Point::x);
  const auto [south, north] = std::ranges::minmax(points, {}, &v1::Point::y);
  // One scale for both axes, so that distances keep their meaning.
  const double side = std::max(700.0, 70 * std::sqrt(points.size()));
  const double scale = side / std::max({east.x() - west.x(), north.y() - south.y(), 1e-300});
  std::vector<Box> drawn;
  for (const v1::Point& point : points)
    drawn.push_back(
        {(point.x() - west.x()) * scale - 4, (north.y() - point.y()) * scale - 4, 8, 8});
  std::string body;
  for (int i = 0; i < points.size(); ++i) {
    const Box dot = drawn[i];
    const Box label = drawn.emplace_back(PlaceLabel(dot, points[i].word(), drawn));
    const bool before = label.left < dot.left;
    body += fmt::format(
        R"(<g fill="{}"><circle cx="{:.1f}" cy="{:.1f}" r="4"/><text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text></g>)"
        "\n",
        kColors[groups.clusters(i) % kColors.size()], dot.left + 4, dot.top + 4,
        label.left + (before ? label.width : 0), label.top + 0.8 * kFontSize,
        before ? "end" : "start", XmlText(points[i].word()));
  }
  constexpr double kMargin = 24;
  Box frame{HUGE_VAL, HUGE_VAL, 0, 0};
  for (const Box& box : drawn)
    frame = {std::min(frame.left, box.left - kMargin), std::min(frame.top, box.top - kMargin), 0,
             0};
  for (const Box& box : drawn) {
    frame.width = std::max(frame.width, box.left + box.width + kMargin - frame.left);
    frame.height = std::max(frame.height, box.top + box.height + kMargin - frame.top);
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="{0:.0f} {1:.0f} {2:.0f} {3:.0f}" width="{2:.0f}" height="{3:.0f}" font-family="sans-serif" font-size="{4}">
<title>Words of {5}@{6}</title>
<rect x="{0:.0f}" y="{1:.0f}" width="100%" height="100%" fill="white"/>
{7}</svg>
)",
      frame.left, frame.top, frame.width, frame.height, kFontSize, XmlText(map.space().name()),
      map.space().version(), body);
}

}  // namespace firth::cli
