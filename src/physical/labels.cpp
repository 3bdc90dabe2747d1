#include "physical/labels.h"

#include "physical/operators/hash_join.h"
#include "physical/operators/nested_loop.h"
#include "physical/operators/parameterised_loop.h"

namespace optimizer {
namespace {

template <class Op>
const Op* if_of_type(const PhysicalOperator& op) {
  return op.type() == typeid(Op) ? static_cast<const Op*>(&op) : nullptr;
}

// `gather-merge` becomes `GatherMerge`.
String in_pascal_case(std::string_view name) {
  String label;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = (i == 0 || name[i - 1] == '-') && name[i] >= 'a' && name[i] <= 'z';
    if (name[i] != '-') label += starts_word ? static_cast<char>(name[i] - 'a' + 'A') : name[i];
  }
  return label;
}

String join_label(const PhysicalOperator& op) {
  if (const auto* loop = if_of_type<NestedLoop>(op)) return loop->materializes() ? "MaterialLoop" : "NestLoop";
  if (const auto* loop = if_of_type<ParameterisedLoop>(op)) return loop->memoizes() ? "MemoizeLoop" : "ParamLoop";
  const auto* hash = if_of_type<HashJoin>(op);
  return (hash != nullptr && hash->variant.is_shared ? "Parallel" : "") + in_pascal_case(op.name()) + "Join";
}

struct LogicalLabel {
  const char* operator()(const Scan&) const { return "Scan"; }
  const char* operator()(const Generate&) const { return "FunctionScan"; }
  const char* operator()(const Values&) const { return "Values"; }
  const char* operator()(const CteScan& op) const { return op.recursive ? "WorkTableScan" : "CteScan"; }
  const char* operator()(const With&) const { return "With"; }
  const char* operator()(const Filter&) const { return "Filter"; }
  const char* operator()(const Project&) const { return "Project"; }
  const char* operator()(const ProjectSet&) const { return "ProjectSet"; }
  const char* operator()(const OneOf<Join, Apply, IndexApply, MultiJoin> auto&) const { return "Join"; }
  const char* operator()(const Aggregate&) const { return "Aggregate"; }
  const char* operator()(const Window&) const { return "Window"; }
  const char* operator()(const Limit&) const { return "Limit"; }
  const char* operator()(const DistinctOn&) const { return "DistinctOn"; }
  const char* operator()(const SetOp&) const { return "Append"; }
  const char* operator()(const RecursiveUnion&) const { return "RecursiveUnion"; }
  const char* operator()(const Lock&) const { return "LockRows"; }
  const char* operator()(const Modify&) const { return "Modify"; }
  const char* operator()(const OneOf<Narrow, Sort, Barrier, Output> auto&) const { return ""; }
};

hints::Methods method_of(const PhysicalOperator& op) {
  const std::string_view name = op.name();
  if (const auto* loop = if_of_type<ParameterisedLoop>(op); loop != nullptr && loop->memoizes())
    return hints::join::memoized_loop;
  if (name.ends_with("loop")) return hints::join::loop;
  if (name.ends_with("hash")) return op.can_return_batches() ? hints::join::batch_hash : hints::join::hash;
  if (name.ends_with("range")) return hints::join::range;
  return name.ends_with("merge") ? hints::join::merge : hints::join::other;
}

}  // namespace

String label_of(const PhysicalOperator& op, Rel logical) {
  const std::string_view name = op.name();
  if (logical == nullptr) return in_pascal_case(name);
  if (as_any_join(logical)) return join_label(op);
  const char* logical_label = std::visit(LogicalLabel(), logical->op->data);
  if (const auto* aggregate = logical->try_as<Aggregate>()) {
    const char* phase = aggregate->is_partial() ? "Partial" : aggregate->phase == AggregatePhase::final ? "Final" : "";
    return phase + in_pascal_case(name) + logical_label;
  }
  if (name == direct_algorithm) return logical_label;
  return in_pascal_case(name) + (name == "batch" ? logical_label : "");
}

std::string_view kind_word(Rel logical) {
  constexpr const char* words[] = {"", "left", "full", "semi", "anti"};
  const auto join = logical != nullptr ? as_any_join(logical) : std::nullopt;
  return join ? words[static_cast<int>(join->kind)] : "";
}

Vec<hints::Reading> readings_of(const PhysicalPlan& scan, AccessPaths& paths) {
  const AccessPath* path = scan.op().access_path();
  return path != nullptr ? paths.readings(*path) : Vec<hints::Reading>();
}

bool is_repeated_scan(const PhysicalPlan& scan) {
  const hints::Outline* outline = scan.required.outline;
  return (outline != nullptr ? outline->below_projections().number.value_or(1) : scan.required.loops) > 1;
}

hints::JoinCandidate as_candidate(const PhysicalOperator& op, hints::Coverage left, hints::Coverage right) {
  // A right join builds on the left input, which is then the executor's inner side.
  if (std::string_view(op.name()).find("right-") != std::string_view::npos) std::swap(left, right);
  return {left, right, method_of(op)};
}

}  // namespace optimizer
