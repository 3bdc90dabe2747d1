// The server's side of an ir::WindowFrame: the window clause it came from, and its FRAMEOPTION_* bits.
#pragma once

#include "pg/server.h"

namespace pg {

struct ServerFrame : ir::WindowFrame {
  const WindowClause* clause;
  int options;
};

}  // namespace pg
