//===- Runtime.cpp - The C API --------------------------------------------===//

#include "Context.h"

using namespace ngdialect;

static thread_local std::string lastError;

/// Runs `action`, and turns what it throws into a status.
template <typename Action>
static NgStatus guard(Action action) noexcept {
  try {
    action();
    return NG_OK;
  } catch (Failure &failure) {
    lastError = std::move(failure.message);
    return failure.status;
  } catch (const std::bad_alloc &) {
    lastError = "out of memory";
    return NG_OUT_OF_MEMORY;
  } catch (const std::exception &error) {
    lastError = error.what();
    return NG_UNAVAILABLE;
  }
}

const char *ngGetLastError() { return lastError.c_str(); }

const char *ngGetModuleDirectory() { return sys::getRuntimeDirectory().c_str(); }

NgStatus ngModelLoad(const char *path, size_t threadCount, NgModel **model) {
  *model = nullptr;
  return guard([&] { *model = new NgModel(path, threadCount); });
}

void ngModelDestroy(NgModel *model) { delete model; }

const NgModelInfo *ngModelGetInfo(const NgModel *model) { return &model->info; }

NgStatus ngContextCreate(const NgModel *model, const NgContextOptions *options,
                         NgContext **context) {
  *context = nullptr;
  return guard([&] { *context = new NgContext(*model, options ? *options : NgContextOptions()); });
}

void ngContextDestroy(NgContext *context) { delete context; }

NgStatus ngContextBindInput(NgContext *context, size_t index, const NgTensor *tensor) {
  return guard([&] { context->bindInput(index, *tensor); });
}

NgStatus ngContextRun(NgContext *context) {
  return guard([&] { context->run(); });
}

const NgTensor *ngContextGetOutputs(const NgContext *context) { return context->getOutputs(); }

NgStatus ngContextResetStates(NgContext *context) {
  return guard([&] { context->resetStates(); });
}

NgStatus ngContextSetState(NgContext *context, size_t index, const NgTensor *value) {
  return guard([&] { context->setState(index, *value); });
}

NgStatus ngContextGetState(NgContext *context, size_t index, NgTensor *value) {
  return guard([&] { *value = context->findState(index).get(); });
}

const NgStepRun *ngContextGetProfile(const NgContext *context, size_t *count) {
  *count = context->getProfile().size();
  return context->getProfile().data();
}
