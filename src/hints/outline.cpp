#include "hints/outline.h"

#include <algorithm>

namespace optimizer::hints {
namespace {

struct ScanLabel {
  const char* name;
  Methods methods;
  bool intersects_bitmaps = false;
};

// `Scan` leaves the method open. It is for foreign tables and samples, and for partitions that are read in different
// ways.
constexpr ScanLabel scan_labels[] = {{"SeqScan", scan::sequential}, {"BatchScan", scan::batch},
                                     {"TidScan", scan::tid},        {"IndexScan", scan::index},
                                     {"BitmapScan", scan::bitmap},  {"IndexOnlyScan", scan::index_only},
                                     {"Scan", any_method},          {"BitmapAndScan", scan::bitmap, true}};

bool take_prefix(Term& label, std::string_view prefix) {
  const bool is_there = Term{.word = label.word.substr(0, prefix.size())}.is_keyword(prefix);
  if (is_there) label.word.remove_prefix(prefix.size());
  return is_there;
}

class OutlineReader {
 public:
  PlanOutline read(Span<Term> arguments) {
    const Outline* plan = arguments_of({}, arguments);
    PlanOutline made;
    for (const Outline* part : plan->inputs) {
      if (!part->is("Rule")) {
        require(std::exchange(made.root, part) == nullptr, "it takes one plan");
      } else if (require(part->words.size() == 1, "a Rule takes the name of one rule")) {
        made.rules.push_back(part->words[0].word);
      }
    }
    require(made.root != nullptr && plan->words.empty() && plan->subplans.empty(), "it takes one plan");
    made.mistake = mistake_;
    return made;
  }

 private:
  bool require(bool holds, const char* mistake) {
    if (!holds && mistake_ == nullptr) mistake_ = mistake;
    return holds;
  }

  Outline* arguments_of(const Term& label, Span<Term> arguments) {
    auto* made = make<Outline>(label);
    Vec<Term> words;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Term& term = arguments[i];
      if (!require(!term.is_list, "each pair of parentheses follows the name of an operator")) break;
      if (i + 1 < arguments.size() && arguments[i + 1].is_list) {
        const Outline* below = node(term, arguments[++i].items());
        const bool is_subplan = below->is("InitPlan") || below->is("SubPlan");
        require(!is_subplan || below->inputs.size() == 1, "an InitPlan or a SubPlan holds one plan");
        (is_subplan ? made->subplans : made->inputs).push_back(below);
      } else if (!term.is_quoted && term.word.starts_with('#')) {
        made->number = number_in(term, 1);
        require(made->number.has_value(), "# is followed by a number");
      } else {
        words.push_back(term);
      }
    }
    made->words = keep(words);
    return made;
  }

  const Outline* node(const Term& label, Span<Term> arguments) {
    Outline* made = arguments_of(label, arguments);
    if (made->is("AdaptiveJoin") || made->is("BudgetedWalk") || made->is("TrialWalk")) return expected_plan(*made);
    if (made->is("Gather") || made->is("GatherMerge"))
      require(made->number >= 1 && made->number <= most_workers, "a Gather has from #1 to #1024 workers");
    read_scan(*made);
    if (made->inputs.empty() && !made->words.empty()) {
      made->table = TableName::of(made->words[0]);
      if (require(made->table.has_value(), "a table is named by its alias, as in orders, \"Orders\" or orders#2"))
        made->leaves.push_back(made);
    }
    Term name = label;
    made->has_batches = made->is_batch_scan || take_prefix(name, "Batch") || made->is("ToBatches");
    for (const Outline* input : made->inputs) made->has_batches |= input->has_batches;
    for (const Outline* input : made->inputs) append(made->leaves, input->leaves);
    for (const Outline* subplan : made->subplans) append(made->leaves, subplan->leaves);
    return made;
  }

  // The search looks for the expected plan of an adaptive node, and the other is added afterwards.
  const Outline* expected_plan(Outline& adaptive) {
    if (!require(adaptive.inputs.size() == 2 && adaptive.number, "an adaptive operator takes a number and two plans"))
      return &adaptive;
    const auto position = adaptive.inputs.begin() + (adaptive.is("TrialWalk") ? 1 : 0);
    auto* expected = make<Outline>(**position);
    adaptive.inputs.erase(position);
    expected->adaptive = &adaptive;
    return expected;
  }

  // What looks like the inputs of a scan are its partitions.
  void read_scan(Outline& node) {
    Term label = node.label;
    const bool is_parallel = take_prefix(label, "Parallel");
    const auto* known = std::ranges::find_if(scan_labels, [&](const ScanLabel& s) { return label.is_keyword(s.name); });
    if (known == std::end(scan_labels) || !require(!node.words.empty(), "a scan takes a table")) return;
    node.is_parallel_scan = is_parallel;
    node.is_batch_scan = known->methods == scan::batch;
    auto* choice = make<ScanChoice>();
    choice->methods = known->methods;
    choice->indexes = Span<Term>(node.words.data() + 1, node.words.size() - 1);
    choice->intersects_bitmaps = known->intersects_bitmaps;
    choice->is_exact = true;
    for (const Outline* partition : std::exchange(node.inputs, {})) {
      if (require(partition->scan != nullptr, "a scan holds only the scans of its partitions"))
        choice->partitions.emplace_back(partition->words[0], partition->scan);
    }
    node.scan = choice;
  }

  const char* mistake_ = nullptr;
};

}  // namespace

PlanOutline read_outline(Span<Term> arguments) { return OutlineReader().read(arguments); }

const char* scan_label(Methods method, bool intersects_bitmaps) {
  for (const ScanLabel& label : scan_labels) {
    if (label.methods == method && label.intersects_bitmaps == intersects_bitmaps) return label.name;
  }
  return "Scan";
}

}  // namespace optimizer::hints
