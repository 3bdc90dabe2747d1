#include "pg/boundary/error_boundary.h"

#include "pg/control/settings.h"
#include "pg/debug/faults.h"

extern "C" {
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
}

namespace pg {
namespace {

// The stack and memory limits of the innermost call of run_in_error_boundary.
struct Limits {
  const char* stack_start = nullptr;
  // The context in which the server allocates on our behalf, as when it plans a scan.
  MemoryContext server_memory = nullptr;
  std::size_t server_bytes_before = 0;
  std::size_t bytes = 0;
};
Limits limits;

// Whether planning should fall back for lack of stack. We stop after using half of `max_stack_depth`, because the
// server's own check would raise an error where the stock planner, with its smaller frames, might succeed. A run that
// starts deep in the stack reaches the server's limit first, so that is tested too.
bool is_too_deep() {
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  return std::abs(limits.stack_start - here) > std::ptrdiff_t{max_stack_depth} * 512 || stack_is_too_deep();
}

void check_cancel_and_limits() {
  pass_checkpoint();
  CHECK_FOR_INTERRUPTS();
  const std::size_t server_bytes = limits.server_memory->mem_allocated;
  ir::Arena::current->set_host_bytes(server_bytes - std::min(server_bytes, limits.server_bytes_before));
  if (ir::Arena::current->bytes_held() > limits.bytes) throw Unsupported{Reason::memory_limit};
  if (is_too_deep()) throw Unsupported{Reason::too_deep};
}

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

// Allocates an arena block with malloc, to be freed with `context`. AddressSanitizer detects overruns and use after
// free only in memory from malloc.
void* allocate_watched_block(MemoryContext context, std::size_t bytes) {
  auto* release = static_cast<MemoryContextCallback*>(MemoryContextAlloc(context, sizeof(MemoryContextCallback)));
  *release = {free, malloc(bytes), nullptr};
  MemoryContextRegisterResetCallback(context, release);
  return release->arg;
}

// Memory that each run uses first, and that the backend keeps. The C library would return it to the kernel after each
// run, and faulting it in again takes nearly a tenth of a typical run.
struct Reserve {
  alignas(ir::Arena::alignment) char bytes[1 << 20];
  std::size_t used;
} reserve;

void* allocate_block(void* owner, std::size_t bytes) {
  auto* context = static_cast<MemoryContext>(owner);
  if (this_allocation_fails()) return nullptr;
  if (is_sanitized) return allocate_watched_block(context, bytes);
  if (bytes <= sizeof reserve.bytes - reserve.used)
    return reserve.bytes + std::exchange(reserve.used, reserve.used + bytes);
  return MemoryContextAllocExtended(context, bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
}

// A record of a caught exception. It uses a fixed buffer, because a catch block must neither allocate nor raise a
// server error.
struct Caught {
  enum class Kind : std::uint8_t { nothing, unsupported, out_of_memory, internal } kind = Kind::nothing;
  Reason reason{};
  char text[256] = "";
};

void catch_exceptions(FunctionRef<void()> work, Caught& caught) noexcept {
  const auto note = [&](Caught::Kind kind, const char* text) {
    caught.kind = kind;
    strlcpy(caught.text, text == nullptr ? "" : text, sizeof caught.text);
  };
  try {
    work();
  } catch (const Unsupported& unsupported) {
    caught.reason = unsupported.reason;
    note(Caught::Kind::unsupported, unsupported.detail);
  } catch (const ir::InternalError& error) {
    note(Caught::Kind::internal, error.message);
  } catch (const std::bad_alloc&) {
    note(Caught::Kind::out_of_memory, nullptr);
  } catch (const std::exception& error) {
    note(Caught::Kind::internal, error.what());
  } catch (...) {
    note(Caught::Kind::internal, "unknown exception");
  }
}

}  // namespace

std::optional<Fallback> run_in_error_boundary(FunctionRef<void()> work) {
  MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "optimizer", ALLOCSET_DEFAULT_SIZES);
  ir::Arena arena(allocate_block, memory, !is_sanitized && !allocations_may_fail());
  ir::Arena* const outer_arena = std::exchange(ir::Arena::current, &arena);
  const Limits outer_limits =
      std::exchange(limits, {static_cast<const char*>(__builtin_frame_address(0)), CurrentMemoryContext,
                             CurrentMemoryContext->mem_allocated, memory_limit_bytes()});
  const std::size_t outer_reserve = reserve.used;
  if (outer_arena == nullptr) start_counting_points();
  ir::interrupt_check = check_cancel_and_limits;
  Caught caught;
  PG_TRY();
  { catch_exceptions(work, caught); }
  PG_FINALLY();
  {
    ir::Arena::current = outer_arena;
    limits = outer_limits;
    reserve.used = outer_reserve;
    MemoryContextDelete(memory);
  }
  PG_END_TRY();

  switch (caught.kind) {
    case Caught::Kind::nothing: break;
    case Caught::Kind::unsupported:
      return Fallback{caught.reason, caught.text[0] == '\0' ? nullptr : pstrdup(caught.text)};
    case Caught::Kind::out_of_memory:
      ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
                      errdetail("The optimizer could not grow its search.")));
      break;
    case Caught::Kind::internal:
      ereport(ERROR, (errcode(ERRCODE_INTERNAL_ERROR), errmsg("optimizer: %s", caught.text),
                      errhint("This is a bug. SET optimizer.enabled = off to run the statement.")));
  }
  return std::nullopt;
}

}  // namespace pg
