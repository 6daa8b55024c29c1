//===- HostProgram.cpp - Loading an artifact's code -----------------------===//

#include "HostProgram.h"

using namespace ngdialect;

HostProgram::HostProgram(const Artifact &artifact) {
  if (!artifact.engine) {
    nativeCode = sys::SharedLibrary::openImage(artifact.code);
    nativeProgram = reinterpret_cast<NgHostProgram>(nativeCode->getSymbol(NG_HOST_PROGRAM_SYMBOL));
    return;
  }
  engine = loadModule<NgEngine>(*artifact.engine, NG_ENGINE_SYMBOL);
  engineProgram = {
      callModule(NG_INVALID_ARTIFACT, engine->load, artifact.code.data(), artifact.code.size()),
      engine->unload};
}
