#include "pg/debug/faults.h"

extern "C" {
#include "utils/guc.h"
}

namespace pg {
namespace {

enum Fault { none, cancel, error, fallback, allocation };

constexpr config_enum_entry fault_names[] = {
    {"none", none, false},         {"cancel", cancel, false},         {"error", error, false},
    {"fallback", fallback, false}, {"allocation", allocation, false}, {nullptr, 0, false}};

int fault = none;
int points_to_pass = 0;
int64 points_passed = 0;

bool is_chosen_point() { return points_passed++ == points_to_pass; }

}  // namespace

void define_fault_settings() {
  DefineCustomEnumVariable("optimizer.inject_fault", "For tests: makes the planning of each statement fail this way.",
                           nullptr, &fault, none, fault_names, PGC_SUSET, GUC_NOT_IN_SAMPLE, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("optimizer.inject_fault_after", "For tests: how many chances to fail are passed first.",
                          nullptr, &points_to_pass, 0, 0, INT_MAX, PGC_SUSET, GUC_NOT_IN_SAMPLE, nullptr, nullptr,
                          nullptr);
}

void start_counting_points() { points_passed = 0; }

void pass_checkpoint() {
  if (fault == none || fault == allocation || !is_chosen_point()) return;
  if (fault == fallback) throw Unsupported{Reason::timeout, "It was injected."};
  if (fault == error) ereport(ERROR, (errcode(ERRCODE_IO_ERROR), errmsg("injected error")));
  // Request a cancel in the same way as the server's SIGINT handler.
  QueryCancelPending = true;
  InterruptPending = true;
}

bool allocations_may_fail() { return fault == allocation; }

bool this_allocation_fails() { return fault == allocation && is_chosen_point(); }

}  // namespace pg
