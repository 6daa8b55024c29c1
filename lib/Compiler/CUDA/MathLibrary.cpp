//===- MathLibrary.cpp - Math functions for NVIDIA's GPUs -----------------===//

#include "MathLibrary.h"

#include "ngdialect/Conversion/OpenCLPasses.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

extern "C" const unsigned char ngMathBitcode[];
extern "C" const size_t ngMathBitcodeSize;

static std::string getOpenCLName(const Function &function) {
  StringRef name = function.getName();
  bool isF64 = function.getReturnType()->isDoubleTy();
  if (!isF64)
    name.consume_back("f");
  return mlir::ng::mangleOpenCLMath(name, function.arg_size(), isF64);
}

static void forEachCall(Module &module, StringRef name, function_ref<void(CallInst &)> action) {
  if (Function *function = module.getFunction(name))
    for (User *call : make_early_inc_range(function->users()))
      action(*cast<CallInst>(call));
}

/// libclc's `pow` goes wrong for exponents of 1e34 and more. From 2^64 on, all give the same.
static void limitExponent(CallInst &call) {
  IRBuilder<> b(&call);
  Value *exponent = call.getArgOperand(1), *limit = ConstantFP::get(call.getType(), 0x1p64);
  Value *isHuge = b.CreateFCmpOGT(b.CreateUnaryIntrinsic(Intrinsic::fabs, exponent), limit);
  call.setArgOperand(1, b.CreateSelect(isHuge, b.CreateCopySign(limit, exponent), exponent));
}

/// libclc's `fmodf` misreads subnormals. A remainder is exact, so `fmod` gives the same number.
static void widenRemainder(CallInst &call) {
  IRBuilder<> b(&call);
  Type *wide = b.getDoubleTy();
  Value *remainder = b.CreateCall(
      call.getModule()->getOrInsertFunction("fmod", wide, wide, wide),
      {b.CreateFPExt(call.getArgOperand(0), wide), b.CreateFPExt(call.getArgOperand(1), wide)});
  call.replaceAllUsesWith(b.CreateFPTrunc(remainder, call.getType()));
  call.eraseFromParent();
}

/// libclc indexes tables with converted floats, and counts on a NaN to become 0. From `f64`, PTX
/// makes it the least integer.
static void saturateConversions(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!isa<FPToSIInst>(instruction))
      continue;
    IRBuilder<> b(&instruction);
    instruction.replaceAllUsesWith(
        b.CreateIntrinsic(instruction.getType(), Intrinsic::fptosi_sat, instruction.getOperand(0)));
    instruction.eraseFromParent();
  }
}

Error mlir::ng::linkMathLibrary(Module &module) {
  forEachCall(module, "pow", limitExponent);
  forEachCall(module, "fmodf", widenRemainder);
  SmallVector<Function *> declarations;
  for (Function &function : module)
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty())
      declarations.push_back(&function);
  if (declarations.empty())
    return Error::success();

  StringRef bitcode(reinterpret_cast<const char *>(ngMathBitcode), ngMathBitcodeSize);
  std::unique_ptr<Module> library =
      cantFail(getLazyBitcodeModule({bitcode, "libclc"}, module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  SmallVector<std::string> names;
  for (Function *declaration : declarations) {
    Function *definition = library->getFunction(names.emplace_back(getOpenCLName(*declaration)));
    if (!definition)
      return createStringError("CUDA kernels cannot call '" + declaration->getName() + "'");
    declaration->setName(names.back());
    // A function is inlined only into one for the same target.
    definition->removeFnAttr("target-features");
  }
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link the math functions of CUDA kernels");
  for (StringRef name : names) {
    Function &definition = *module.getFunction(name);
    definition.setLinkage(GlobalValue::InternalLinkage);
    saturateConversions(definition);
  }
  return Error::success();
}
