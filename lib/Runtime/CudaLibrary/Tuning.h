//===- Tuning.h - Choosing among a library's methods ----------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_CUDALIBRARY_TUNING_H
#define NGDIALECT_LIB_RUNTIME_CUDALIBRARY_TUNING_H

#include "Epilogue.h"

namespace ngdialect::cuda {

/// The fastest method that gives the right answer. It runs them on the step's own buffers, and
/// waits for the stream. Unless `isTimed`, the first right one will do.
///
/// A process chooses once for each problem and device, so its contexts' results agree.
Method chooseMethod(Library &library, Epilogues &epilogues, const Problem &problem,
                    const Bindings &bindings, bool isTimed);

} // namespace ngdialect::cuda

#endif // NGDIALECT_LIB_RUNTIME_CUDALIBRARY_TUNING_H
