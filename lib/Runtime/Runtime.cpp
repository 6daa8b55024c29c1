//===- Runtime.cpp - The C API --------------------------------------------===//

#include "Context.h"
#include "Device/ResultPool.h"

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

NgStatus ngListDevices(const char *backend, const NgDeviceInfo **devices, size_t *count) {
  *count = 0;
  return guard([&] {
    std::span<const NgDeviceInfo> list = Device::list(backend);
    *devices = list.data();
    *count = list.size();
  });
}

NgStatus ngFindDevice(const char *backend, const char *choice, const NgDeviceInfo **device) {
  *device = nullptr;
  return guard([&] { *device = &Device::list(backend)[Device::find(backend, choice)]; });
}

NgStatus ngModelLoad(const char *path, size_t threadCount, NgModel **model) {
  return ngModelLoadOnDevice(path, threadCount, nullptr, model);
}

NgStatus ngModelLoadOnDevice(const char *path, size_t threadCount, const char *device,
                             NgModel **model) {
  *model = nullptr;
  return guard([&] {
    *model = NgModel::load(std::make_unique<Artifact>(path), {threadCount, device}).release();
  });
}

void ngModelDestroy(NgModel *model) { delete model; }

const NgModelInfo *ngModelGetInfo(const NgModel *model) { return &model->info; }

NgStatus ngContextCreate(const NgModel *model, const NgContextOptions *options,
                         NgContext **context) {
  *context = nullptr;
  return guard(
      [&] { *context = model->createContext(options ? *options : NgContextOptions()).release(); });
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

NgStatus ngContextEnqueue(NgContext *context, void *stream) {
  return guard([&] { context->enqueue(stream); });
}

NgStatus ngContextWait(NgContext *context) {
  return guard([&] { context->wait(); });
}

NgResult *ngContextTakeResult(NgContext *context, size_t output) {
  return context->takeResult(output);
}

NgStatus ngResultShare(NgResult *result, void *stream) {
  return guard([&] { result->pool->share(*result, stream); });
}

NgStatus ngResultRead(NgResult *result, void *target, size_t byteCount) {
  return guard([&] { result->pool->read(*result, target, byteCount); });
}

void ngResultRelease(NgResult *result) { ResultPool::Recycle()(result); }
