#include "pg/guard.h"

#include "pg/settings.h"

extern "C" {
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
}

namespace pg {
namespace {

const char* stack_start = nullptr;  // Of the innermost run.
std::size_t memory_limit = 0;

// We give up at half of the stack. The server's own check would raise an error, where the stock planner, whose frames
// are smaller, might well succeed.
void check_cancel_and_limits() {
  CHECK_FOR_INTERRUPTS();
  if (ir::Arena::current->bytes_held() > memory_limit) throw Unsupported{Reason::memory_limit};
  const auto* here = static_cast<const char*>(__builtin_frame_address(0));
  if (std::abs(stack_start - here) > std::ptrdiff_t{max_stack_depth} * 512) throw Unsupported{Reason::too_deep};
}

void* allocate_block(void* context, std::size_t bytes) {
  return MemoryContextAllocExtended(static_cast<MemoryContext>(context), bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
}

// Plain data, as nothing may be allocated or raised inside a catch block.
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

std::optional<Fallback> run_guarded(FunctionRef<void()> work) {
  MemoryContext memory = AllocSetContextCreate(CurrentMemoryContext, "optimizer", ALLOCSET_DEFAULT_SIZES);
  ir::Arena arena(allocate_block, memory);
  ir::Arena* const outer_arena = std::exchange(ir::Arena::current, &arena);
  const char* const outer_stack = std::exchange(stack_start, static_cast<const char*>(__builtin_frame_address(0)));
  ir::interrupt_check = check_cancel_and_limits;
  memory_limit = memory_limit_bytes();
  Caught caught;
  PG_TRY();
  { catch_exceptions(work, caught); }
  PG_FINALLY();
  {
    ir::Arena::current = outer_arena;
    stack_start = outer_stack;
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
