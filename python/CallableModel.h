//===- CallableModel.h - A model that Python calls like a function --------===//

#ifndef NGDIALECT_PYTHON_CALLABLEMODEL_H
#define NGDIALECT_PYTHON_CALLABLEMODEL_H

#include "Session.h"

namespace ngdialect {

class CallableModel {
public:
  /// See NgContextOptions for `poison`.
  CallableModel(Model model, bool poison) : model(std::move(model)), poison(poison) {}
  CallableModel(const CallableModel &) = delete;

  const Model &getModel() const { return model; }
  std::unique_ptr<Session> startSession() const { return std::make_unique<Session>(model, poison); }

  /// Releases the GIL while the model runs.
  nanobind::list call(const nanobind::tuple &positional, const nanobind::dict &named);

private:
  Model model;
  bool poison;
  /// As many as have ever run at once. The GIL guards the list.
  std::vector<std::unique_ptr<Session>> idleSessions;
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_CALLABLEMODEL_H
