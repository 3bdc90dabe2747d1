#pragma once

#include "pg/server.h"

namespace pg {

struct ServerFrame : ir::WindowFrame {
  const WindowClause* clause;
  int options;
};

}  // namespace pg
