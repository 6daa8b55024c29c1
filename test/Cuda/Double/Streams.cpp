//===- Streams.cpp - The double's streams, events and graphs --------------===//

#include "Machine.h"

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return serve(__func__, [&] {
    require(flags == CU_STREAM_NON_BLOCKING, "a stream must not hold up the default one");
    *stream = machine.adopt(new CUstream_st{machine.streamCount++});
  });
}

static CUstream_st &getUncaptured(CUstream stream) {
  require(!machine.get(stream).capture, "the stream must not be capturing");
  return machine.get(stream);
}

CUresult cuStreamDestroy(CUstream stream) {
  return serve(__func__, [&] { machine.destroy(&getUncaptured(stream)); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return serve(__func__, [&] { merge(machine.finished, getUncaptured(stream).clock); });
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return serve(__func__,
               [&] { *event = machine.adopt(new CUevent_st{!(flags & CU_EVENT_DISABLE_TIMING)}); });
}

CUresult cuEventDestroy(CUevent event) {
  return serve(__func__, [&] { machine.destroy(event); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return serve(__func__, [&] {
    require(bool(machine.get(stream).capture) == (flags == CU_EVENT_RECORD_EXTERNAL),
            "an event is external if and only if it is captured");
    machine.get(stream).add([event](CUstream_st &on) {
      machine.get(event).clock = on.clock;
      event->nanoseconds = machine.nanoseconds += 1000;
    });
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

static const Clock &getRecorded(CUevent event) {
  require(machine.get(event).clock.has_value(), "the event must have been recorded");
  return *event->clock;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  return serve(__func__, [&] { merge(getUncaptured(stream).clock, getRecorded(event)); });
}

CUresult cuEventSynchronize(CUevent event) {
  return serve(__func__, [&] { merge(machine.finished, getRecorded(event)); });
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return serve(__func__, [&] {
    for (CUevent event : {start, end}) {
      machine.requireFinished(getRecorded(event), "the event must have been waited for");
      require(event->isTimed, "the event must be timed");
    }
    *milliseconds = (end->nanoseconds - start->nanoseconds) * 1e-6;
  });
}

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime_v2(milliseconds, start, end);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return serve(__func__, [&] {
    require(&getUncaptured(stream) != &machine.defaultStream, "the default stream is not captured");
    stream->capture = std::make_unique<CUgraph_st>();
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  return serve(__func__, [&] {
    require(bool(machine.get(stream).capture), "the stream must be capturing");
    *graph = machine.adopt(stream->capture.release());
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph, unsigned long long) {
  return serve(__func__,
               [&] { *executable = machine.adopt(new CUgraphExec_st{machine.get(graph).nodes}); });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return serve(__func__, [&] {
    for (const Work &node : machine.get(executable).nodes)
      getUncaptured(stream).add(node);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return serve(__func__, [&] { machine.destroy(graph); });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return serve(__func__, [&] { machine.destroy(executable); });
}
