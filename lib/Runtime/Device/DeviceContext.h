//===- DeviceContext.h - Calls of a model on a device ---------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_DEVICE_DEVICECONTEXT_H
#define NGDIALECT_LIB_RUNTIME_DEVICE_DEVICECONTEXT_H

#include "../ProgramContext.h"
#include "DeviceModel.h"
#include "RecentlyUsed.h"
#include "ResultPool.h"

namespace ngdialect {

/// A base class, so that the queue outlives the buffers of the other bases.
struct QueueOwner {
  Queue queue;
};

class DeviceContext final : private QueueOwner, public ProgramContext {
public:
  /// Needs a Device::Scope.
  DeviceContext(const DeviceModel &model, const NgContextOptions &options);
  ~DeviceContext() override;

  void run() override;
  void enqueue(void *stream) override;
  void wait() override;
  NgResult *takeResult(size_t output) override;

private:
  /// Calls with the same shapes and addresses.
  struct Placement {
    size_t callCount = 0;
    ModuleObject recording = {nullptr, nullptr};
  };
  /// What the host program does for some shapes of the inputs.
  struct Outline {
    std::vector<int64_t> outputShapes;
    std::vector<NgStepRun> steps;
    RecentlyUsed<Placement, 16> placements;
    /// How many calls had no recording for their addresses.
    size_t missCount = 0;
    size_t callsBeforeRecording = 0;
  };

  // Calls.
  void call(void *stream, bool keepsResults);
  void recycleResults();
  void placeInputs();
  size_t countInputBytes(size_t input) const;
  /// Has the host program read an input from the context's own memory.
  void copyInput(size_t input);
  char *allocateResult(size_t output, size_t byteCount) override;
  void downloadResults();
  void readTimers();

  // Recordings.
  void submit();
  void addOutline();
  Placement &countPlacement(Outline &outline);
  /// Returns false if the call's addresses have no recording, and it is too early to make one.
  bool tryReplay(Outline &outline);
  void record(Placement &placement);
  void runThroughOwnBuffers(Outline &outline);

  // What the host program calls.
  void *provideOutput(int64_t output, const int64_t *shape);
  bool runStep(int64_t step, const NgWord *arguments);
  bool copyBytes(void *target, const void *source, int64_t byteCount);
  bool readWord(NgWord *value, const void *source, int64_t byteCount);
  bool writeWord(void *target, const NgWord *value, int64_t byteCount);

  const DeviceModel &code;
  const bool mayRecord;
  LibraryPlans<NgDeviceLibrary>::States libraryStates;
  std::shared_ptr<ResultPool> pool;

  /// Where the host program finds the inputs and puts the outputs. An output may have no place yet.
  std::vector<NgInput> placedInputs;
  std::vector<OutputMemory> placedOutputs;
  /// Memory that stays put from one call to the next.
  std::vector<Buffer> ownInputs, ownOutputs;
  /// The results of the latest call, and those of earlier ones that are still bound as inputs.
  std::vector<ResultPool::Result> results, boundResults;
  bool usesPool = false;

  RecentlyUsed<Outline, 32> outlines;
  /// The current call's keys.
  std::vector<int64_t> shapes, addresses;
  /// Roughly what the latest run of the host program cost the host, in launches.
  size_t launchCost = 0;
  bool hasFailedToRecord = false;
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_DEVICE_DEVICECONTEXT_H
