//===- Reader.cpp - From an nGraph file to a module -----------------------===//
//
// This file handles functions and the references between nodes. Each Read*.cpp file has a table
// with one entry for each op of its family.
//
//===----------------------------------------------------------------------===//

#include "Cpio.h"
#include "Node.h"

#include "ngdialect/Formats/NGraph.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <nlohmann/json.hpp>
#include <set>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

namespace {
/// What is read from a node before any op is built.
struct NodeHeader {
  NodeHeader(const Json &json, MLIRContext *context);

  bool isParameter() const { return op == "Parameter" && version == 0; }

  Fields fields;
  /// References use `name`, while users know the node by the name in `loc`.
  StringRef name;
  NameLoc loc;
  StringRef op;
  int64_t version = 0;
};

class FunctionReader {
public:
  FunctionReader(const File &file, ArrayRef<NodeHeader> nodes, Location loc);

  OwningOpRef<func::FuncOp> read(const Fields &fields);

private:
  struct Entry {
    const NodeHeader *header;
    /// Absent until the node is read. An unlisted parameter has a null value.
    std::optional<Outputs> outputs;
  };

  void readParameter(const Json &reference);
  Outputs readNode(const NodeHeader &header);
  void readResults(ArrayRef<Json> references);
  Entry &find(const Json &reference);
  const Outputs &getOutputs(const Json &reference);
  Value getOutput(const Json &reference, std::optional<int64_t> index = {});

  const File &file;
  ArrayRef<NodeHeader> nodes;
  llvm::StringMap<Entry> entries;
  OwningOpRef<func::FuncOp> function;
  OpBuilder builder;
};
} // namespace

NodeHeader::NodeHeader(const Json &json, MLIRContext *context)
    : fields(json, "each of 'ops'"), name(fields.getString("name")) {
  StringRef friendlyName = fields.getString(fields.either("friendly_name", "name"));
  loc = NameLoc::get(StringAttr::get(context, friendlyName.empty() ? name : friendlyName));
  reportAt(loc, [&] {
    if (fields.has("type_info")) {
      op = fields.getObject("type_info").getString("name");
      version = fields.getObject("type_info").getInteger("version");
    } else {
      op = fields.getString("op");
      version = fields.getInteger("op_version", 0);
    }
  });
}

static const OpReader *findReader(const NodeHeader &node) {
  static const auto readers = [] {
    llvm::StringMap<const OpReader *> readers;
    for (ArrayRef<OpReader> family :
         {getElementwiseReaders(), getLaterReaders(), getMovementReaders(), getReductionReaders(),
          getStructureReaders(), getWindowReaders()})
      for (const OpReader &reader : family)
        readers[reader.name] = &reader;
    return readers;
  }();
  const OpReader *reader = readers.lookup(node.op);
  return reader && node.version >= 0 && node.version <= reader->lastVersion ? reader : nullptr;
}

static void checkArity(const OpReader &reader, unsigned count) {
  auto [least, most] = reader.arity;
  unsigned nearest = std::clamp(count, least, most);
  if (count == nearest)
    return;
  StringRef bound = least == most ? "" : count < least ? "at least " : "at most ";
  refuse(llvm::formatv("{0} needs {1}{2} input{3}, but has {4}", reader.name, bound, nearest,
                       nearest == 1 ? "" : "s", count));
}

/// Later releases leave a list out when it is empty.
static ArrayRef<Json> getOptionalArray(const Fields &fields, StringRef key) {
  return fields.has(key) ? fields.getArray(key) : ArrayRef<Json>();
}

//===----------------------------------------------------------------------===//
// Functions
//===----------------------------------------------------------------------===//

FunctionReader::FunctionReader(const File &file, ArrayRef<NodeHeader> nodes, Location loc)
    : file(file), nodes(nodes),
      function(func::FuncOp::create(loc, "main", FunctionType::get(loc.getContext(), {}, {}))),
      builder(OpBuilder::atBlockEnd(function->addEntryBlock())) {}

/// A reference is a node's name, or an object with the name and the index of an output.
FunctionReader::Entry &FunctionReader::find(const Json &reference) {
  const std::string &name =
      reference.is_string()
          ? reference.get_ref<const std::string &>()
          : Fields(reference, "a reference to a node, unless it is a name,").getString("node");
  auto found = entries.find(name);
  if (found == entries.end())
    refuse("no node is named '" + name + "'");
  return found->second;
}

const Outputs &FunctionReader::getOutputs(const Json &reference) {
  const Entry &entry = find(reference);
  if (!entry.outputs)
    refuse("'" + entry.header->name + "' is used before it is defined");
  return *entry.outputs;
}

Value FunctionReader::getOutput(const Json &reference, std::optional<int64_t> index) {
  const Outputs &outputs = getOutputs(reference);
  StringRef name = find(reference).header->name;
  if (!index)
    index = reference.is_string() ? 0 : Fields(reference, "a reference").getInteger("index", 0);
  if (*index < 0 || *index >= int64_t(outputs.size()))
    refuse(llvm::formatv("'{0}' has no output {1}: it has {2}", name, *index, outputs.size()));
  if (!outputs[*index])
    refuse("the Parameter '" + name + "' is not among the function's 'parameters'");
  return outputs[*index];
}

static DictionaryAttr getNameAttrs(const NodeHeader &node) {
  return DictionaryAttr::get(node.loc.getContext(),
                             NamedAttribute(NgDialect::kNameAttr, node.loc.getName()));
}

void FunctionReader::readParameter(const Json &reference) {
  Entry &entry = find(reference);
  const NodeHeader &node = *entry.header;
  reportAt(node.loc, [&] {
    if (!node.isParameter())
      refuse("'parameters' lists this node, but it is a " + node.op);
    if (entry.outputs)
      refuse("'parameters' lists this node twice");
    Type type = getDeclaredType(node.fields, builder.getContext());
    entry.outputs = Value(function->front().addArgument(type, node.loc));
  });
}

Outputs FunctionReader::readNode(const NodeHeader &header) {
  const Fields &fields = header.fields;
  // Ops are built in the file's order, which already obeys the control dependencies.
  for (const Json &dependency : getOptionalArray(fields, "control_deps"))
    getOutputs(dependency);
  if (header.isParameter())
    return entries[header.name].outputs.value_or(Value());

  const OpReader &reader = *findReader(header);
  ArrayRef<Json> references = getOptionalArray(fields, "inputs");
  checkArity(reader, references.size());
  std::optional<int64_t> index;
  if (header.op == "GetOutputElement")
    index = fields.getInteger("n");
  auto inputs =
      llvm::map_to_vector(references, [&](const Json &input) { return getOutput(input, index); });
  Node node(fields, header.version, std::move(inputs), file, GraphBuilder(header.loc, builder));
  return reader.read(node);
}

void FunctionReader::readResults(ArrayRef<Json> references) {
  auto isResult = [&](const Json &reference) { return find(reference).header->op == "Result"; };
  if (!llvm::all_equal(llvm::map_range(references, isResult)))
    refuse("'result' must name only Result nodes, or none");
  auto results =
      llvm::map_to_vector(references, [&](const Json &result) { return getOutput(result); });
  func::ReturnOp::create(builder, function->getLoc(), results);
  function->setType(builder.getFunctionType(function->front().getArgumentTypes(),
                                            ValueRange(results).getTypes()));
}

OwningOpRef<func::FuncOp> FunctionReader::read(const Fields &fields) {
  for (const NodeHeader &node : nodes)
    if (!entries.try_emplace(node.name, Entry{&node}).second)
      refuse("two nodes are named '" + node.name + "'");
  ArrayRef<Json> parameters = fields.getArray("parameters"), results = fields.getArray("result");
  for (const Json &parameter : parameters)
    readParameter(parameter);
  for (const NodeHeader &node : nodes)
    entries[node.name].outputs = reportAt(node.loc, [&] { return readNode(node); });
  readResults(results);

  auto getNames = [&](ArrayRef<Json> references) {
    return llvm::map_to_vector(references,
                               [&](const Json &node) { return getNameAttrs(*find(node).header); });
  };
  function->setAllArgAttrs(getNames(parameters));
  function->setAllResultAttrs(getNames(results));
  // Drop the constants that became attributes.
  for (ConstantOp constant : llvm::make_early_inc_range(function->getOps<ConstantOp>()))
    if (constant.use_empty())
      constant.erase();
  return std::move(function);
}

//===----------------------------------------------------------------------===//
// Files
//===----------------------------------------------------------------------===//

static Json parseJson(StringRef text) {
  try {
    return Json::parse(text.begin(), text.end());
  } catch (const Json::parse_error &error) {
    if (error.byte > text.size())
      refuse("the JSON is truncated: it ends after " + Twine(text.size()) + " bytes");
    // The library starts with its code for the error, and may end by quoting the file at length.
    refuse("invalid JSON: " +
           StringRef(error.what()).split("] ").second.split("; last read").first);
  } catch (const Json::exception &error) {
    refuse("invalid JSON: " + StringRef(error.what()).split("] ").second);
  }
}

/// Fills in the records of an archive, and returns the JSON.
static StringRef unpack(StringRef contents, File &file) {
  std::optional<llvm::endianness> order = getCpioByteOrder(contents);
  if (!order)
    return contents;
  file.byteOrder = *order;
  SmallVector<CpioRecord> records = readCpio(contents, *order);
  if (records.empty())
    refuse("the cpio archive is empty");
  for (auto [name, data] : llvm::drop_begin(records))
    file.records[name] = data;
  return records.front().data;
}

static bool hasLaterKeys(const NodeHeader &node) {
  constexpr StringRef kKeys[] = {"attribute_visitor",    "auto_broadcast", "autob",
                                 "needs_default_layout", "op_version",     "pad_type",
                                 "provenance_tags",      "type_info"};
  return llvm::any_of(kKeys, [&](StringRef key) { return node.fields.has(key); });
}

/// Names all unknown ops at once, so that a user learns how far the model is from loading.
static void checkOpsAreKnown(ArrayRef<std::vector<NodeHeader>> functions) {
  std::set<std::string> unknown;
  const NodeHeader *first = nullptr;
  for (ArrayRef<NodeHeader> nodes : functions)
    for (const NodeHeader &node : nodes)
      if (!node.isParameter() && !findReader(node)) {
        first = first ? first : &node;
        unknown.insert(node.version == 0
                           ? llvm::formatv("'{0}'", node.op).str()
                           : llvm::formatv("'{0}' version {1}", node.op, node.version).str());
      }
  if (!first)
    return;
  emitError(first->loc) << (unknown.size() == 1 ? "unknown op " : "unknown ops ")
                        << llvm::join(unknown, ", ");
  throw FormatError();
}

static OwningOpRef<ModuleOp> readFile(StringRef contents, Location loc) {
  File file;
  Json json = parseJson(unpack(contents, file));
  if (!json.is_array() || json.empty())
    refuse("an nGraph model must be a JSON array of one or more functions");

  std::vector<Fields> functions;
  std::vector<std::vector<NodeHeader>> nodes;
  for (const Json &function : json) {
    functions.emplace_back(function, "a function");
    nodes.emplace_back();
    for (const Json &node : functions.back().getArray("ops"))
      file.hasLaterKeys |= hasLaterKeys(nodes.back().emplace_back(node, loc.getContext()));
  }
  checkOpsAreKnown(nodes);

  // Calls are inlined as they are read, so only the last function, the entry, remains.
  for (auto [function, body] : llvm::zip(llvm::drop_end(functions), nodes)) {
    OwningOpRef<func::FuncOp> callee = FunctionReader(file, body, loc).read(function);
    file.functions[function.getString("name")] = std::move(callee);
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  module->push_back(FunctionReader(file, nodes.back(), loc).read(functions.back()).release());
  return module;
}

OwningOpRef<ModuleOp> ng::readNGraph(llvm::MemoryBufferRef buffer, MLIRContext *context) {
  context->loadDialect<NgDialect, func::FuncDialect>();
  // The file's name stays out of the module, so that equal models give equal modules.
  Location loc = UnknownLoc::get(context);
  try {
    return reportAt(FileLineColLoc::get(context, buffer.getBufferIdentifier(), 0, 0),
                    [&] { return readFile(buffer.getBuffer(), loc); });
  } catch (const FormatError &) {
    return nullptr;
  }
}
