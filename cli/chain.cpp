#include "chain.hpp"

#include <algorithm>
#include <cctype>

namespace tamis::cli {
namespace {

using Names = std::map<std::string, Chain::Slot>;

bool is_file(std::string_view word) { return word.find_first_of("./") != std::string_view::npos; }

/// A name can be mistaken for neither a file nor a number.
bool is_name(std::string_view word) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word.front())) != 0 &&
         std::ranges::all_of(word, allowed) && !is_number(word);
}

[[noreturn]] void refuse(const Step& step, const std::string& problem) {
  throw UsageError(std::string(step.name) + ": " + problem);
}

/// `remaining` starts with the step that uses `word`.
[[noreturn]] void refuse_unknown(const std::string& word, const Names& known, std::span<const NamedStep> remaining) {
  const Step& user = *remaining.front().step;
  for (const NamedStep& later : remaining) {
    if (std::ranges::count(later.names, word) != 0) {
      refuse(user, "'" + word + "' is used before " + std::string(later.step->name) + " makes it");
    }
  }
  std::string names;
  for (const auto& [name, slot] : known) names.append(names.empty() ? "" : ", ").append(name);
  refuse(user, "nothing is named '" + word + "'; the names so far are " + names + ", and a file's has a . or / in it");
}

void add_names(const NamedStep& given, std::span<const Chain::Slot> results, Names& names) {
  const Step& step = *given.step;
  if (given.names.empty() && results.size() == 1) return;
  if (given.names.size() != results.size()) {
    const std::string count = std::to_string(results.size());
    refuse(step, results.size() == 1
                     ? "it has one result, so --as takes one name"
                     : "it has " + count + " results, so it needs --as with " + count + " names, joined by commas");
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string& name = given.names[i];
    if (!is_name(name)) {
      refuse(step, "'" + name + "' cannot be a name, which is a letter, then letters, digits, _ or -, and no number");
    }
    if (!names.emplace(name, results[i]).second) refuse(step, "the name '" + name + "' is already taken");
  }
}

}  // namespace

Chain::Chain(std::vector<NamedStep> steps) {
  Names names{{"input", input_slot}};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    NamedStep& given = steps[i];
    const auto slot_of = [&](const std::string& word) {
      if (const auto found = names.find(word); found != names.end()) return found->second;
      if (!is_file(word)) refuse_unknown(word, names, std::span(steps).subspan(i));
      const auto [file, is_new] = files_.emplace(word, slot_count_);
      if (is_new) ++slot_count_;
      return file->second;
    };

    if (given.step->makes_table() && i + 1 < steps.size()) refuse(*given.step, "it makes a table, so it comes last");
    const Slot previous = links_.empty() ? input_slot : output_slot();
    std::vector<Slot> inputs{given.from ? slot_of(*given.from) : previous};
    for (const std::string& word : given.step->other_inputs()) inputs.push_back(slot_of(word));
    if (i > 0 && given.from && steps[i - 1].names.empty()) {
      refuse(*given.step, "--from leaves the result of " + std::string(links_.back().step->name) +
                              " unused; name that with --as, and use it later");
    }

    std::vector<Slot> results(given.step->result_count());
    for (Slot& slot : results) slot = slot_count_++;
    add_names(given, results, names);
    links_.push_back({std::move(given.step), std::move(inputs), std::move(results)});
  }
  find_last_uses();
}

void Chain::find_last_uses() {
  std::map<Slot, Link*> last_use;
  for (Link& link : links_) {
    for (const Slot slot : link.inputs) last_use[slot] = &link;
    for (const Slot slot : link.results) last_use[slot] = &link;
  }
  last_use.erase(output_slot());
  for (const auto& [slot, link] : last_use) link->finished.push_back(slot);
}

}  // namespace tamis::cli
