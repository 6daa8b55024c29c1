//===- Double.h - What the driver's double offers to other doubles --------===//
//
// The double of libcuda.so.1 checks how it is called. It does copies and fills. It runs kernels,
// in a simulator, only if NG_DOUBLE_SIMULATES is set.
// Its device addresses are never mapped, so the host crashes if it touches one.
//
//===----------------------------------------------------------------------===//

#ifndef NGDIALECT_TEST_CUDA_DOUBLE_DOUBLE_H
#define NGDIALECT_TEST_CUDA_DOUBLE_DOUBLE_H

#include <cstddef>
#include <cstdint>

extern "C" {

/// Whether the bytes lie within one live allocation.
bool ngDoubleIsDeviceRange(const void *address, size_t byteCount);

/// Adds a library's work to a stream, or returns false if the stream or the context is not valid.
bool ngDoubleAddWork(void *stream);

bool ngDoubleIsCapturing(void *stream);

/// How often a function of the driver has been called, by its unversioned name. The other counts
/// are `violations`, `cubins`, `overlaps`, and `live` for the objects not yet destroyed.
int64_t ngDoubleCount(const char *name);

/// Has the next `count` calls of a function fail as if the device had no memory.
void ngDoubleFail(const char *function, int64_t count);

} // extern "C"

#endif // NGDIALECT_TEST_CUDA_DOUBLE_DOUBLE_H
