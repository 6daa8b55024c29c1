//===- HostProgram.h - An artifact's code, loaded -------------------------===//

#ifndef NGDIALECT_LIB_RUNTIME_HOSTPROGRAM_H
#define NGDIALECT_LIB_RUNTIME_HOSTPROGRAM_H

#include "Artifact.h"
#include "Modules.h"

namespace ngdialect {

class HostProgram {
public:
  explicit HostProgram(const Artifact &artifact);

  void run(NgCall *call) const {
    if (engine)
      engine->run(engineProgram.get(), call);
    else
      nativeProgram(call);
  }

private:
  std::optional<sys::SharedLibrary> nativeCode;
  NgHostProgram nativeProgram = nullptr;
  const NgEngine *engine = nullptr;
  ModuleObject engineProgram = {nullptr, nullptr};
};

} // namespace ngdialect

#endif // NGDIALECT_LIB_RUNTIME_HOSTPROGRAM_H
