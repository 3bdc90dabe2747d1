#include "pg/debug/experiments.h"

#include "pg/compat/guc.h"

extern "C" {
#include "utils/plancache.h"
#include "utils/varlena.h"
}

namespace pg {
namespace {

struct AssumedRows {
  ir::RelationKey key;
  bool ignores_constants;
  double rows;
};

// The parsed form of `optimizer.assumed_rows`. It has a fixed size, as a setting's `extra` must be a single allocation.
struct AssumedRowsList {
  static constexpr std::size_t capacity = 64;
  std::size_t count = 0;
  AssumedRows items[capacity];
};

class AssumedRowsSource final : public ir::RowCountSource {
 public:
  explicit AssumedRowsSource(const AssumedRowsList& list) : items_(list.items, list.items + list.count) {}

  std::optional<double> rows(ir::RelationKey key) override {
    for (const AssumedRows& item : items_) {
      if (item.key == key || (item.ignores_constants && item.key.shape == key.shape)) return item.rows;
    }
    return std::nullopt;
  }

 private:
  Vec<AssumedRows> items_;
};

char* cost_parameters_text = nullptr;
ir::CostParameters cost_parameters;
char* assumed_rows_text = nullptr;
AssumedRowsList assumed_rows_list;

// Each `assign` stores one `name=number` pair. It returns an error message, or null if the pair is valid.
const char* assign(ir::CostParameters& parameters, const char* name, double number) {
  double* parameter = parameters.find(name);
  if (parameter == nullptr) return psprintf("No cost parameter is named \"%s\".", name);
  *parameter = number;
  return nullptr;
}

const char* assign(AssumedRowsList& list, const char* name, double number) {
  if (list.count == AssumedRowsList::capacity) return psprintf("The list has more than %zu items.", list.count);
  char* end = nullptr;
  AssumedRows item{{strtoull(name, &end, 16)}, /*ignores_constants=*/true, number};
  if (end != name && *end == '/')
    item = {{item.key.shape, strtoull(end + 1, &end, 16)}, /*ignores_constants=*/false, number};
  const bool is_hexadecimal = strspn(name, "0123456789abcdef/") == strlen(name);
  if (!is_hexadecimal || end == name || *end != '\0' || end[-1] == '/')
    return psprintf("\"%s\" is not a key as optimizer.relation_keys gives them.", name);
  list.items[list.count++] = item;
  return nullptr;
}

template <class Parsed>
const char* parse_pairs(const char* text, Parsed& parsed) {
  List* pairs = NIL;
  if (!SplitGUCList(pstrdup(text), ',', &pairs)) return "The list is malformed.";
  for (char* pair : each<char>(pairs)) {
    char* equals = strchr(pair, '=');
    double number = 0;
    if (equals == nullptr || !parse_real(equals + 1, &number, 0, nullptr) || number < 0 || std::isinf(number))
      return psprintf("\"%s\" does not end in \"=\" and a number of zero or more.", pair);
    *equals = '\0';
    if (const char* mistake = assign(parsed, pair, number)) return mistake;
  }
  return nullptr;
}

template <class Parsed>
bool check_pairs(char** value, void** extra, GucSource) {
  Parsed parsed;
  if (const char* mistake = parse_pairs(*value, parsed)) {
    GUC_check_errdetail("%s", mistake);
    GUC_check_errhint("Write a list such as \"name=1, other=0.5\", with no space around an equals sign.");
    return false;
  }
  *extra = compat::allocate_guc_extra(sizeof parsed);
  if (*extra != nullptr) new (*extra) Parsed(parsed);
  return *extra != nullptr;
}

template <char** text, auto* parsed>
void define_pairs(const char* name, const char* description) {
  using Parsed = std::remove_pointer_t<decltype(parsed)>;
  const auto take = [](const char* value, void* extra) {
    if (*text != nullptr && strcmp(value, *text) != 0) ResetPlanCache();
    *parsed = *static_cast<const Parsed*>(extra);
  };
  DefineCustomStringVariable(name, description, nullptr, text, "", PGC_SUSET, GUC_LIST_INPUT | GUC_NOT_IN_SAMPLE,
                             check_pairs<Parsed>, take, nullptr);
}

}  // namespace

void define_experiment_settings() {
  define_pairs<&cost_parameters_text, &cost_parameters>(
      "optimizer.cost_parameters", "For experiments: other values for the cost model's constants.");
  define_pairs<&assumed_rows_text, &assumed_rows_list>("optimizer.assumed_rows",
                                                       "For experiments: row counts to use in place of estimates.");
}

const ir::CostParameters& chosen_cost_parameters() { return cost_parameters; }

ir::RowCountSource* assumed_rows() {
  return assumed_rows_list.count == 0 ? nullptr : ir::make<AssumedRowsSource>(assumed_rows_list);
}

const char* key_text(ir::RelationKey key) {
  return psprintf("%016llx/%016llx", static_cast<unsigned long long>(key.shape),
                  static_cast<unsigned long long>(key.constants));
}

}  // namespace pg
