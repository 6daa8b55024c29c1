//===- CallableModel.cpp - A model that Python calls like a function ------===//

#include "CallableModel.h"

#include "Errors.h"

#include "llvm/ADT/ScopeExit.h"

using namespace ngdialect;
namespace nb = nanobind;

nb::list CallableModel::call(const nb::tuple &positional, const nb::dict &named) {
  if (!model.getStates().empty())
    throw Exception(makeFileError(
        model.getName(), "the model has state, so call the result of its start_session()"));
  if (idleSessions.empty())
    idleSessions.push_back(startSession());
  std::unique_ptr<Session> session = std::move(idleSessions.back());
  idleSessions.pop_back();
  llvm::scope_exit giveBack([&] { idleSessions.push_back(std::move(session)); });
  return session->call(positional, named);
}
