//===- Main.cpp - ng-compile: compiles a model to an artifact -------------===//

#include "ngdialect/Driver/CommandLine.h"

using namespace llvm;
using namespace ngdialect;

int main(int argc, char **argv) {
  ModelFlags flags;
  cl::opt<std::string> output("o", cl::Required, cl::desc("The artifact to write"),
                              cl::value_desc("OUT.ngx"), cl::cat(getToolCategory()));
  cl::opt<std::string> cpu(
      "cpu", cl::desc("The processor to compile for, such as x86-64-v3 (default: this one)"),
      cl::value_desc("name"), cl::init(CompileOptions().cpu), cl::cat(getToolCategory()));
  cl::list<std::string> states("state", cl::desc("Feed an output to an input of the next call"),
                               cl::value_desc("INPUT=OUTPUT"), cl::cat(getToolCategory()));

  return runTool(argc, argv, "Compiles a model to an .ngx file, which needs only the runtime\n",
                 [&]() -> Error {
                   if (!ModelSource{output}.isArtifact())
                     return makeFileError(output, "the name of a compiled model must end in .ngx");
                   Expected<ModelSource> source = flags.readSource();
                   if (!source)
                     return source.takeError();
                   CompileOptions options = flags.getOptions();
                   options.cpu = cpu;
                   options.states = states;
                   return compileToFile(*source, options, output);
                 });
}
