// The SQL functions that validate a lattice's star and choose its tiles, which are the aggregates to materialize.
// sql/extension/lattices.sql declares them, and builds the tiles.
#include "pg/boundary/error_boundary.h"
#include "pg/catalog/plain_policies.h"
#include "pg/sql/function.h"
#include "pg/support/local_setting.h"
#include "pg/support/parse.h"
#include "pg/translate/translate.h"
#include "pg/views/star_sql.h"
#include "views/tile_choice.h"

extern "C" {
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/fmgrprotos.h"
#include "utils/guc.h"
}

namespace pg {
namespace {

namespace views = ir::views;

// The number of fact rows to sample, which is as many as ANALYZE reads by default.
constexpr double sample_rows = 30000;

void with_statement(FunctionRef<void(Statement&)> use) {
  const auto fallback = run_in_error_boundary([&] { use(*ir::make<Statement>(makeNode(PlannerGlobal))); });
  if (fallback) {
    ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                    errmsg("the lattice cannot be worked on: %s", ir::describe(fallback->reason))));
  }
}

// Runs `write` with only pg_catalog on the search path. SQL text generated meanwhile has schema-qualified names, and
// means the same when it is parsed under this path again.
void without_search_path(FunctionRef<void()> write) {
  const int level = NewGUCNestLevel();
  set_locally("search_path", "pg_catalog, pg_temp");
  write();
  AtEOXact_GUC(true, level);
}

double budget_argument(FunctionCallInfo fcinfo) {
  const char* size = text_argument(fcinfo, 1, "the budget");
  const int64 bytes = DatumGetInt64(DirectFunctionCall1(pg_size_bytes, CStringGetTextDatum(size)));
  if (bytes <= 0) {
    ereport(ERROR,
            (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("the budget must be a positive size, not \"%s\"", size)));
  }
  return static_cast<double>(bytes);
}

void add_queries(Statement& statement, views::Lattice& lattice, ArrayType* queries) {
  Datum value = 0;
  bool is_null = false;
  int position = 0;
  for (ArrayIterator next = array_create_iterator(queries, 0, nullptr); array_iterate(next, &value, &is_null);) {
    ++position;
    if (is_null) ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("query %d is null", position)));
    if (!lattice.add_query(
            translate(statement, parse_generic_query(TextDatumGetCString(value), Accepts::queries).query)))
      ereport(NOTICE, (errmsg("query %d is not a roll-up that a tile could answer", position)));
  }
  if (lattice.demands().empty())
    ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("none of the queries is a roll-up of the star")));
}

void add_policy_columns(views::Lattice& lattice) {
  for (const ir::BlockMember& table : lattice.star()) {
    const Vec<int> read = attributes_of_all_policies(table.scan->table->id);
    for (const auto& [column, number] : table.scan->attributes) {
      if (ir::contains(read, number)) lattice.add_policy_column(column);
    }
  }
}

Vec<ColumnId> numeric_columns(const ir::Builder& build, const ir::BlockMember& table) {
  Vec<ColumnId> columns = table.columns().list();
  std::erase_if(columns, [&](ColumnId column) {
    return !ir::contains(Span<Oid>{INT2OID, INT4OID, INT8OID, NUMERICOID, FLOAT8OID, MONEYOID},
                         server_type(&build.type(column)).operand);
  });
  return columns;
}

// Samples the star through SPI, with the caller's rights. Returns a hash of each attribute in each sampled row, and the
// attributes' average widths.
views::Sample draw_sample(const views::Lattice& lattice, const StarWriter& writer) {
  SPI_connect();
  SPI_execute(psprintf("SELECT count(*) FROM %s", writer.fact_table()), true, 0);
  bool is_null = false;
  views::Sample sample{
      static_cast<double>(DatumGetInt64(SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null)))};
  StringInfo columns = makeStringInfo();
  for (const ScalarRef attribute : lattice.attributes())
    appendStringInfo(columns, "%s%s", columns->len > 0 ? ", " : "", writer.expression(attribute));
  const double percent = 100 * sample_rows / std::max(sample.all_rows, sample_rows);
  const char* from = writer.from_clause(psprintf(" TABLESAMPLE bernoulli (%g) REPEATABLE (0)", percent));
  SPI_execute(psprintf("SELECT %s %s", columns->data, from), true, 0);

  sample.rows = SPI_processed;
  for (int i = 0; i < SPI_tuptable->tupdesc->natts; ++i) {
    const auto* column = TupleDescAttr(SPI_tuptable->tupdesc, i);
    Vec<std::uint32_t>& hashes = sample.hashes.emplace_back(sample.rows);
    double bytes = 0;
    for (std::size_t row = 0; row < sample.rows; ++row) {
      const Datum value = SPI_getbinval(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, i + 1, &is_null);
      if (is_null) continue;
      hashes[row] = datum_image_hash(value, column->attbyval, column->attlen);
      bytes += static_cast<double>(datumGetSize(value, column->attbyval, column->attlen));
    }
    sample.widths.push_back(bytes / std::max(1.0, static_cast<double>(sample.rows)));
  }
  SPI_finish();
  return sample;
}

// Builds the SQL text of a tile's query, with a readable and distinct name for each column.
class TileQuery {
 public:
  TileQuery(ir::Builder& build, const StarWriter& writer) : build_(build), writer_(writer) {}

  void add_column(ScalarRef value, const char* name) {
    constexpr int longest_stem = NAMEDATALEN - 8;
    const char* stem = pnstrdup(name, pg_mbcliplen(name, static_cast<int>(strlen(name)), longest_stem));
    name = stem;
    for (int i = 2; ir::contains(names_, std::string_view(name)); ++i) name = psprintf("%s_%d", stem, i);
    appendStringInfo(columns_, "%s%s AS %s", names_.empty() ? "" : ", ", writer_.expression(value),
                     quote_identifier(name));
    names_.emplace_back(name);
    if (!value->is(ScalarKind::aggregate))
      appendStringInfo(keys_, "%s%zu", keys_->len == 0 ? " GROUP BY " : ", ", names_.size());
  }

  void add_column(ScalarRef value) {
    if (value->columns.empty()) return add_column(value, "row_count");
    const ir::Column& column = build_.info(value->columns.first());
    if (value->is(ScalarKind::column)) return add_column(value, column.name);
    if (value->is(ScalarKind::is_not_null)) return add_column(value, psprintf("has_%s", column.qualifier));
    const char* call = value->function != nullptr ? build_.catalog().describe(value->function) : "test";
    add_column(value,
               psprintf("%s_%s", isalpha(static_cast<unsigned char>(call[0])) != 0 ? call : "from", column.name));
  }

  const char* text() const { return psprintf("SELECT %s %s%s", columns_->data, writer_.from_clause(), keys_->data); }

 private:
  ir::Builder& build_;
  const StarWriter& writer_;
  Vec<std::string_view> names_;
  StringInfo columns_ = makeStringInfo();
  StringInfo keys_ = makeStringInfo();
};

void add_tile(FunctionCallInfo fcinfo, int number, const views::Tile& tile, const views::Lattice& lattice,
              ir::Builder& build, const StarWriter& writer) {
  TileQuery query(build, writer);
  ArrayBuildState* shown = initArrayResult(TEXTOID, CurrentMemoryContext, false);
  for (std::size_t i = 0; i < lattice.attributes().size(); ++i) {
    if (!tile.attributes.test(i)) continue;
    query.add_column(lattice.attributes()[i]);
    if (!lattice.markers().test(i) || lattice.attributes()[i]->is(ScalarKind::column))
      accumArrayResult(shown, to_datum(writer.expression(lattice.attributes()[i])), false, TEXTOID,
                       CurrentMemoryContext);
  }
  for (const ScalarRef measure : lattice.measures()) query.add_column(measure);
  add_row(fcinfo,
          {Int32GetDatum(number), makeArrayResult(shown, CurrentMemoryContext), Int64GetDatum(std::llround(tile.rows)),
           Int64GetDatum(std::llround(tile.bytes)), rounded(tile.benefit, 6), to_datum(query.text())});
}

}  // namespace

SQL_FUNCTION(optimizer_checked_star) {
  Datum value = 0;
  with_statement([&](Statement& statement) {
    const views::Star star = parse_star(statement, text_argument(fcinfo, 0, "the star"));
    without_search_path([&] { value = to_datum(psprintf("SELECT 1 %s", StarWriter(star).from_clause())); });
  });
  return value;
}

SQL_FUNCTION(optimizer_choose_tiles) {
  InitMaterializedSRF(fcinfo, 0);
  const double budget = budget_argument(fcinfo);
  with_statement([&](Statement& statement) {
    views::Star star;
    without_search_path([&] { star = parse_star(statement, text_argument(fcinfo, 0, "the star")); });
    views::Lattice lattice(statement.build, star);
    add_policy_columns(lattice);
    if (PG_ARGISNULL(2)) {
      lattice.add_columns(numeric_columns(statement.build, star[0]));
    } else {
      add_queries(statement, lattice, PG_GETARG_ARRAYTYPE_P(2));
    }
    without_search_path([&] {
      const StarWriter writer(star);
      const views::Sample sample = draw_sample(lattice, writer);
      if (PG_ARGISNULL(2)) lattice.guess_demands(sample);
      int number = 0;
      for (const views::Tile& tile : views::choose_tiles(lattice, sample, budget))
        add_tile(fcinfo, ++number, tile, lattice, statement.build, writer);
    });
  });
  PG_RETURN_VOID();
}

}  // namespace pg
