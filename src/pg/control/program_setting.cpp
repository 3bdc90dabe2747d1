#include "pg/control/program_setting.h"

#include <map>

#include "hep/program_text.h"
#include "pg/server.h"
#include "pg/support/plan_reset.h"

extern "C" {
#include "utils/guc.h"
#include "utils/plancache.h"
}

namespace pg {
namespace {

char* program_text = nullptr;

// The description of a syntax error in a program, or empty strings if it has none. It uses fixed buffers, because a
// server error may `longjmp` past the destructor of anything that owns memory.
struct Complaint {
  char detail[256] = "";
  char nearest_name[NAMEDATALEN] = "";
};

Complaint complaint_about(const char* text) noexcept try {
  Complaint complaint;
  const auto parsed = ir::hep::parse_program(text);
  if (const auto* mistake = std::get_if<ir::hep::ProgramMistake>(&parsed)) {
    snprintf(complaint.detail, sizeof complaint.detail, "At line %zu, column %zu: %s.", mistake->line, mistake->column,
             mistake->message.c_str());
    strlcpy(complaint.nearest_name, mistake->nearest_name.c_str(), sizeof complaint.nearest_name);
  }
  return complaint;
} catch (const std::bad_alloc&) {
  return {"There is no memory to read it."};
}

bool check_program(char** value, void**, GucSource) {
  const Complaint complaint = complaint_about(*value);
  if (complaint.detail[0] == '\0') return true;
  // The default message would quote the whole program.
  GUC_check_errmsg("invalid value for parameter \"optimizer.rewrite_program\"");
  GUC_check_errdetail("%s", complaint.detail);
  if (complaint.nearest_name[0] != '\0') {
    GUC_check_errhint("Did you mean \"%s\"?", complaint.nearest_name);
  } else {
    GUC_check_errhint("optimizer.built_in_program() gives an example.");
  }
  return false;
}

void assign_program(const char* value, void*) {
  if (program_text != nullptr && strcmp(value, program_text) != 0) reset_plans_for("optimizer.rewrite_program");
}

// Parses a valid program text and caches the result. Returns null if memory has run out. Cached programs are dropped
// only between planning runs, because a function evaluated during one run may start another under a different setting.
const ir::hep::Program* parsed_program(std::string_view text) noexcept try {
  static std::map<std::string, ir::hep::Program, std::less<>> programs;
  if (const auto known = programs.find(text); known != programs.end()) return &known->second;
  if (ir::Arena::current == nullptr) programs.clear();
  auto program = std::get<ir::hep::Program>(ir::hep::parse_program(text));
  if (!program.instructions.empty()) program = ir::hep::with_required_rules(program);
  return &programs.emplace(text, std::move(program)).first->second;
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace

void define_program_setting() {
  DefineCustomStringVariable("optimizer.rewrite_program", "A heuristic program to run in place of the built-in one.",
                             nullptr, &program_text, "", PGC_SUSET, 0, check_program, assign_program, nullptr);
}

const ir::hep::Program* chosen_program() {
  if (program_text[0] == '\0') return nullptr;
  const ir::hep::Program* program = parsed_program(program_text);
  if (program == nullptr) ereport(ERROR, (errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory")));
  return program->instructions.empty() ? nullptr : program;
}

}  // namespace pg
