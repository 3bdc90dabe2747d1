#include "hints/scan_choice.h"

#include <algorithm>

namespace optimizer::hints {
namespace {

bool names_index(const Term& term, IndexNames index) {
  return std::ranges::any_of(index, [&](std::string_view name) { return term.names(name); });
}

bool is_listed(Span<Term> terms, IndexNames index) {
  return std::ranges::any_of(terms, [&](const Term& term) { return names_index(term, index); });
}

bool complies(const Reading& reading, const ScanChoice& choice) {
  const auto is_used = [&](const Term& term) {
    return std::ranges::any_of(reading.indexes, [&](IndexNames index) { return names_index(term, index); });
  };
  return (reading.method & choice.methods) != 0 &&
         std::ranges::all_of(reading.indexes, [&](IndexNames index) { return choice.may_use(index); }) &&
         (!choice.is_exact || std::ranges::all_of(choice.indexes, is_used));
}

}  // namespace

const ScanChoice& ScanChoice::for_partition(std::string_view name) const {
  const auto own = std::ranges::find_if(partitions, [&](const auto& listed) { return listed.first.names(name); });
  return own != partitions.end() ? *own->second : *this;
}

bool ScanChoice::may_use(IndexNames index) const {
  return (indexes.empty() || is_listed(indexes, index)) && !is_listed(disabled_indexes, index);
}

bool ScanChoice::allows(Span<Reading> readings) const {
  const auto is_fine = [&](const Reading& reading) { return complies(reading, for_partition(reading.partition)); };
  return is_exact || readings.empty() ? std::ranges::all_of(readings, is_fine) : std::ranges::any_of(readings, is_fine);
}

}  // namespace optimizer::hints
