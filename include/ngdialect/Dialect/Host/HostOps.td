//===- HostOps.td - The host program --------------------------------------===//

#ifndef NGDIALECT_DIALECT_HOST_HOSTOPS_TD
#define NGDIALECT_DIALECT_HOST_HOSTOPS_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Host_Dialect : Dialect {
  let name = "ng_host";
  let cppNamespace = "::mlir::ng::host";
  let summary = "The program that runs a model's kernels";
  let description = [{
    One call of a model, as a function without arguments: kernel launches, library calls and copies
    over untyped buffers, within `scf` control flow, with `arith` on sizes. Buffers never pass
    through control flow, so each one's lifetime is plain to see. Sizes and offsets are in bytes.
  }];
  let extraClassDeclaration = [{
    /// The nested module that holds the kernels.
    static constexpr ::llvm::StringLiteral kKernelModule = "kernels";
    /// After lowering, the module's `[offset, value]` pairs and its JSON array of steps.
    static constexpr ::llvm::StringLiteral kWeightsAttr = "ng_host.weights";
    static constexpr ::llvm::StringLiteral kStepsAttr = "ng_host.steps";
  }];
  let useDefaultTypePrinterParser = 1;
}

def Host_Buffer : TypeDef<Host_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let summary = "buffer";
  let description = "The address of a dense, row-major tensor.";
}

def Host_Word : AnyTypeOf<[Host_Buffer, Index]>;

class Host_Op<string mnemonic, list<Trait> traits = []> : Op<Host_Dialect, mnemonic, traits>;

def Host_InputOp : Host_Op<"input", [Pure]> {
  let summary = "The caller's buffer for an input, which is never written";
  let arguments = (ins I64Attr:$position);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "$position attr-dict";
}

def Host_InputSizeOp : Host_Op<"input_size", [Pure]> {
  let summary = "A dimension of an input";
  let arguments = (ins I64Attr:$position, I64Attr:$axis);
  let results = (outs Index:$result);
  let assemblyFormat = "$position `axis` $axis attr-dict";
}

def Host_WeightOp : Host_Op<"weight", [Pure]> {
  let summary = "A constant in the artifact, which is never written";
  let arguments = (ins ElementsAttr:$value);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "attr-dict $value";
}

def Host_OutputOp : Host_Op<"output"> {
  let summary = "Asks the caller for the buffer of a result";
  let arguments = (ins I64Attr:$position, Variadic<Index>:$shape);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "$position ` ` `[` $shape `]` attr-dict";
}

def Host_AllocOp : Host_Op<"alloc"> {
  let summary = "A buffer with undefined contents, which lives until its last use";
  let arguments = (ins Index:$size);
  let results = (outs Res<Host_Buffer, "", [MemAlloc]>:$result);
  let assemblyFormat = "$size attr-dict";
}

def Host_ArenaOp : Host_Op<"arena"> {
  let summary = "The context's scratch memory";
  let arguments = (ins Index:$size);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "$size attr-dict";
}

def Host_ReserveOp : Host_Op<"reserve"> {
  let summary = "Memory whose size was not known when the call began";
  let description = [{
    Grows one of the context's numbered blocks to at least `size`. Its first `kept` bytes stay as
    they were, but may move, so the block's earlier addresses are no longer valid.
  }];
  let arguments = (ins I64Attr:$block, Index:$size, Index:$kept);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "$size `in` $block `keep` $kept attr-dict";
}

def Host_ViewOp : Host_Op<"view", [Pure]> {
  let summary = "The part of a buffer from an offset on";
  let arguments = (ins Host_Buffer:$buffer, Index:$offset);
  let results = (outs Host_Buffer:$result);
  let assemblyFormat = "$buffer `[` $offset `]` attr-dict";
}

def Host_CopyOp : Host_Op<"copy"> {
  let summary = "Copies between buffers that do not overlap, or does nothing if they are the same";
  let arguments = (ins Arg<Host_Buffer, "", [MemRead]>:$source,
    Arg<Host_Buffer, "", [MemWrite]>:$target, Index:$size);
  let assemblyFormat = "$size `from` $source `to` $target attr-dict";
}

def Host_LoadOp : Host_Op<"load"> {
  let summary = "Reads the scalar at the start of a buffer";
  let arguments = (ins Arg<Host_Buffer, "", [MemRead]>:$buffer);
  let results = (outs AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$result);
  let assemblyFormat = "$buffer attr-dict `:` type($result)";
}

def Host_StoreOp : Host_Op<"store"> {
  let summary = "Writes a scalar at the start of a buffer";
  let arguments = (ins AnyTypeOf<[AnySignlessInteger, AnyFloat]>:$value,
    Arg<Host_Buffer, "", [MemWrite]>:$buffer);
  let assemblyFormat = "$value `,` $buffer attr-dict `:` type($value)";
}

def Host_LaunchOp : Host_Op<"launch", [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a generated kernel to its end";
  let description = [{
    For each argument of the kernel, it passes an index, or a buffer and then its dynamic sizes. The
    result's buffer comes last. `node`, `kind` and `work`, which is the floating-point operations
    and the bytes, are what a profile shows.
  }];
  let arguments = (ins SymbolRefAttr:$kernel, Variadic<Host_Word>:$words, StrAttr:$node,
    StrAttr:$kind, OptionalAttr<DenseI64ArrayAttr>:$work);
  let assemblyFormat = "$kernel `(` $words `)` attr-dict `:` type($words)";
}

def Host_LibraryCallOp : Host_Op<"library_call"> {
  let summary = "Runs a library's kernel to its end";
  let description = "The library reads `description`, a JSON object, when the model is loaded.";
  let arguments = (ins StrAttr:$library, Variadic<Host_Word>:$words, StrAttr:$description,
    StrAttr:$node, StrAttr:$kind, OptionalAttr<DenseI64ArrayAttr>:$work);
  let assemblyFormat = "$library `(` $words `)` attr-dict `:` type($words)";
}

#endif // NGDIALECT_DIALECT_HOST_HOSTOPS_TD
