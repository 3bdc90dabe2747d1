#include "pg/emit/registry.h"

namespace pg {
namespace {

using EmitterList = std::vector<std::pair<const std::type_info*, EmitFunction>>;

EmitterList& emitters() {
  static EmitterList list;
  return list;
}

// Within one library, each type has one type_info.
EmitFunction find_emitter(const std::type_info* type) {
  const auto found = std::ranges::find(emitters(), type, &EmitterList::value_type::first);
  return found == emitters().end() ? nullptr : found->second;
}

}  // namespace

void add_emitter(const std::type_info& type, EmitFunction function) { emitters().emplace_back(&type, function); }

EmitFunction emitter_for(const ir::PhysicalOperator& op) { return find_emitter(&op.type()); }

void require_all_emitters() {
  for (const std::type_info* type : ir::OperatorRegistry::global().types) {
    if (find_emitter(type) == nullptr) elog(ERROR, "the physical operator %s has no emitter", type->name());
  }
}

}  // namespace pg
