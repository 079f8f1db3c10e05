#include "lib/store/history.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "lib/text/numbers.h"

namespace firth {
namespace {

constexpr std::string_view kRollbackFile = "rollback";

// What the last rollback or promotion wrote. It knew of no version after `newest`.
struct Choice {
  uint32_t chosen = 0;
  uint32_t newest = 0;
  std::vector<uint32_t> served;
  std::vector<uint32_t> staged;
};

StatusOr<Choice> ReadChoice(const fs::path& path, const std::vector<uint32_t>& versions) {
  Choice choice;
  std::ifstream file(path);
  if (!file) return choice;
  uint64_t sum = 0;
  bool whole = file >> choice.chosen >> choice.newest >> sum &&
               sum == uint64_t{choice.chosen} + choice.newest;
  std::ranges::copy_if(versions, std::back_inserter(choice.served),
                       [&](uint32_t version) { return version <= choice.chosen; });
  for (std::string name, numbers; file >> name && std::getline(file, numbers);) {
    std::istringstream line(numbers);
    std::vector<uint32_t>& list = name == "served" ? choice.served : choice.staged;
    list.assign(std::istream_iterator<uint32_t>(line), {});
    whole &= line.eof() && (name == "staged" ||
                            (name == "served" && !list.empty() && list.back() == choice.chosen));
  }
  if (whole) return choice;
  return Error(StatusCode::kDataLoss, "{} is damaged: remove it and roll back again",
               path.string());
}

}  // namespace

void History::Promote(uint32_t version) {
  std::erase(served, version);
  std::erase(staged, version);
  served.push_back(current = version);
}

void History::RollBackTo(uint32_t version) {
  served.erase(std::ranges::find(served, version), served.end());
  // Going back to a version that is not in the list still rejects the current one.
  std::erase_if(served, [&](uint32_t other) { return other > version && other == current; });
  Promote(version);
}

uint32_t History::Predecessor(uint32_t version) const {
  auto end = std::ranges::find(served, version);
  if (end == served.end() && std::ranges::count(staged, version) == 0)
    end = std::ranges::find_if(served, [&](uint32_t other) { return other > version; });
  return end == served.begin() ? 0 : *std::prev(end);
}

StatusOr<History> ListVersions(const fs::path& folder) {
  History history;
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(folder, error)) {
    const auto number = ParseNumber<uint32_t>(entry.stem().native());
    if (!number || *number == 0) continue;
    if (!entry.has_extension()) history.versions.push_back(*number);
    if (entry.extension() == kProtectedEnding) history.protected_versions.push_back(*number);
    history.highest_ever = std::max(history.highest_ever, *number);
  }
  if (error && error != std::errc::no_such_file_or_directory &&
      error != std::errc::not_a_directory) {
    return SystemError("cannot list " + folder.string(), error.value());
  }
  std::ranges::sort(history.versions);
  return history;
}

StatusOr<History> ReadHistory(const fs::path& folder) {
  FIRTH_ASSIGN_OR_RETURN(History history, ListVersions(folder));
  FIRTH_ASSIGN_OR_RETURN(Choice choice, ReadChoice(folder / kRollbackFile, history.versions));
  history.served = std::move(choice.served);
  history.staged = std::move(choice.staged);
  const auto deleted = [&](uint32_t version) {
    return !std::ranges::binary_search(history.versions, version);
  };
  std::erase_if(history.served, deleted);
  std::erase_if(history.staged, deleted);
  // A later version takes effect by existing, so that publishing is one rename.
  for (const uint32_t version : history.versions) {
    if (version <= choice.newest) continue;
    std::error_code error;
    const bool staged = fs::exists(folder / std::to_string(version) / kStagedMark, error);
    (staged ? history.staged : history.served).push_back(version);
  }
  if (!history.served.empty()) history.current = history.served.back();
  return history;
}

Status WriteHistory(const fs::path& folder, const History& history) {
  const uint64_t newest = history.versions.back();
  const fs::path file = folder / kRollbackFile;
  FIRTH_RETURN_IF_ERROR(
      ReplaceFile(file, fmt::format("{} {} {}\nserved {}\nstaged {}\n", history.current, newest,
                                    history.current + newest, fmt::join(history.served, " "),
                                    fmt::join(history.staged, " "))));
  FIRTH_RETURN_IF_ERROR(SyncPath(file));
  return SyncPath(folder);
}

}  // namespace firth
