// The members of TableAccess (table_access.h) that hold scans to hints.
#include "pg/access/hinted_paths.h"
#include "pg/access/table_access.h"

namespace pg {

std::optional<const ir::hints::ScanChoice*> TableAccess::choice_for(const ir::Scan& scan,
                                                                    const ir::Required& required) {
  if (required.outline == nullptr) return guide_ != nullptr ? guide_->scan_choice(*scan.table) : nullptr;
  const ir::hints::Outline& node = required.outline->below_projections();
  if (node.scan == nullptr || !ir::hints::Source::of(*scan.table).is_exactly(*node.table)) return std::nullopt;
  return node.scan;
}

bool TableAccess::judge(ServerPath& path, const ir::Required& required) {
  const ir::hints::ScanChoice* choice = path.planned->choice;
  if (choice == nullptr) return true;
  const bool lacks_workers = choice->forces_workers && choice->workers > 0 && !required.is_partial();
  path.defies_hint = !choice->allows(readings(path)) || (lacks_workers && required.outline == nullptr);
  return !path.defies_hint || required.outline == nullptr;
}

Vec<ir::hints::Reading> TableAccess::readings(const ir::AccessPath& chosen) {
  const auto& path = static_cast<const ServerPath&>(chosen);
  PlannedScan& planned = *path.planned;
  const Vec<Path*>& paths = path.partial ? planned.partial_paths : planned.serial_paths;
  return readings_of(planned.stock->root(), path.index ? paths[*path.index] : sequential_path(planned, path.partial),
                     /*in_batches=*/!path.index);
}

std::optional<int> TableAccess::hinted_workers(const ir::Scan& scan) {
  const ir::hints::ScanChoice* choice = guide_ != nullptr ? guide_->scan_choice(*scan.table) : nullptr;
  if (choice == nullptr) return std::nullopt;
  int workers = 0;
  for (const Path* path : planned(scan, {}, choice).partial_paths) workers = std::max(workers, path->parallel_workers);
  return workers > 0 && choice->forces_workers ? choice->workers : workers;
}

}  // namespace pg
