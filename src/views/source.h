// What matching asks of the server about the enabled views.
#pragma once

#include "views/signature.h"

namespace optimizer::views {

struct EnabledView {
  ObjectId id = 0;
  double bytes = 0;
  Signature signature;
};

class ViewSource {
 public:
  virtual Span<const EnabledView*> views_over(ObjectId table) = 0;

  // Of the signature's bound number `index`.
  virtual ScalarRef constant(const EnabledView& view, std::size_t index) = 0;

  // Why a view cannot be read just now, or null. The first test is cheap. The second is complete, and locks the view.
  virtual const char* obstacle_at_a_glance(const EnabledView& view) = 0;
  virtual const char* obstacle(const EnabledView& view) = 0;

  // These are for a view without an obstacle. The definition is an Output, or null if it cannot be translated.
  virtual Rel definition(const EnabledView& view) = 0;
  virtual Rel new_scan(const EnabledView& view, Span<Item> outputs) = 0;

 protected:
  ~ViewSource() = default;
};

}  // namespace optimizer::views
