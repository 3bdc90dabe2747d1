// Reads and writes the table `enabled_views`, which lists the materialized views that may answer queries.
//
// A dump identifies each view by name, and a restore may load its row before creating the view: pg_dump postpones a
// view that relies on a primary key until after all the data. So a restored row has no Oid until a view of its name
// exists.
#pragma once

#include "pg/views/store.h"

namespace pg {

enum EnabledColumn : std::uint8_t { name_column = 1, max_staleness_column, id_column, live_column };

// Returns the Oids of the enabled views, in ascending order.
List* enabled_views(Snapshot snapshot);
void put_enabled_view(Oid view, Datum max_staleness, bool live);
bool is_live(Oid view, Snapshot snapshot);

// Fills in the Oid of each restored row whose view now exists, if the current user could have enabled that view.
void adopt_restored_views();

// The same, after waiting for transactions that have taken the other step. A parallel restore takes both at once, and
// neither would see the other's work.
enum class RestoreStep : std::uint8_t { loading_rows, creating_view };
void adopt_after(RestoreStep step);

// Returns a table of the view on which the current user lacks the TRIGGER privilege, or InvalidOid if there is none.
Oid table_without_trigger_right(Oid view);

}  // namespace pg
