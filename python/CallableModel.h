//===- CallableModel.h - A model that Python calls like a function --------===//

#ifndef NGDIALECT_PYTHON_CALLABLEMODEL_H
#define NGDIALECT_PYTHON_CALLABLEMODEL_H

#include "Arrays.h"
#include "ngdialect/Driver/Model.h"

#include <vector>

namespace ngdialect {

class CallableModel {
public:
  /// See NgContextOptions for `poison`.
  CallableModel(Model model, bool poison) : model(std::move(model)), poison(poison) {}
  CallableModel(const CallableModel &) = delete;

  const Model &getModel() const { return model; }

  /// Releases the GIL while the model runs.
  nanobind::list call(const nanobind::tuple &positional, const nanobind::dict &named);

private:
  /// What one call needs for itself.
  struct Caller {
    Caller(const Model &model, bool poison);

    std::vector<ResultMemory> results;
    Context context;
  };

  using Arguments = llvm::SmallVector<nanobind::object, 8>;

  /// Puts the arguments in the order of the model's inputs, leaving null where one is missing.
  Arguments arrangeArguments(const nanobind::tuple &positional, const nanobind::dict &named) const;
  std::unique_ptr<Caller> takeCaller();

  Model model;
  bool poison;
  /// As many as have ever run at once. The GIL guards the list.
  std::vector<std::unique_ptr<Caller>> idleCallers;
};

} // namespace ngdialect

#endif // NGDIALECT_PYTHON_CALLABLEMODEL_H
