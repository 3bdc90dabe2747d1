// The table `enabled_views`.
//
// A dump names each view, and may load that row before it creates the view: pg_dump puts off a view that relies on a
// primary key until after all the data. So a restored row has no id until a view of its name is there.
#pragma once

#include "pg/views/store.h"

namespace pg {

enum EnabledColumn : std::uint8_t { name_column = 1, max_staleness_column, id_column };

// The ids of the enabled views, in ascending order.
List* enabled_views(Snapshot snapshot);
void put_enabled_view(Oid view, Datum max_staleness);

// Gives restored rows their ids, where the current user could have enabled that view itself.
void adopt_restored_views();

// A table of the view on which the current user may not put a trigger, if there is one.
Oid table_without_trigger_right(Oid view);

}  // namespace pg
