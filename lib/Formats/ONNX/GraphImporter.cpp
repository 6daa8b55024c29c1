//===- GraphImporter.cpp - From an ONNX model to a function ---------------===//

#include "GraphImporter.h"

#include "OpTable.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

#include <onnx/defs/schema.h>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Before this, broadcasting and many ops' attributes had other forms.
constexpr int64_t kOldestOpset = 7;

static std::string normalizeDomain(StringRef domain) {
  return domain == "ai.onnx" ? "" : domain.str();
}

static std::string getQualifiedName(const onnx::NodeProto &node) {
  std::string domain = normalizeDomain(node.domain());
  return domain.empty() ? node.op_type() : domain + "." + node.op_type();
}

const onnx::FunctionProto *GraphImporter::findFunction(const onnx::NodeProto &node) const {
  auto found = functions.find({normalizeDomain(node.domain()), node.op_type(), node.overload()});
  return found == functions.end() ? nullptr : found->second;
}

void GraphImporter::collectUnsupportedOps(const onnx::NodeProto &node, std::set<std::string> &names,
                                          SetVector<const onnx::FunctionProto *> &called) const {
  if (const onnx::FunctionProto *function = findFunction(node))
    called.insert(function);
  else if (!lookUpOp(getQualifiedName(node)))
    names.insert(getQualifiedName(node));
  for (const onnx::AttributeProto &attribute : node.attribute())
    for (const onnx::NodeProto &inner : attribute.g().node())
      collectUnsupportedOps(inner, names, called);
}

void GraphImporter::requireSupportedOps(const onnx::GraphProto &graph) const {
  std::set<std::string> names;
  SetVector<const onnx::FunctionProto *> called;
  for (const onnx::NodeProto &node : graph.node())
    collectUnsupportedOps(node, names, called);
  for (size_t next = 0; next < called.size(); ++next)
    for (const onnx::NodeProto &node : called[next]->node())
      collectUnsupportedOps(node, names, called);
  require(names.empty(), "unsupported ONNX ops: {0}", llvm::join(names, ", "));
}

void GraphImporter::addOpset(StringRef domain, int64_t version) {
  int64_t newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  require(!normalizeDomain(domain).empty() || (0 < version && version <= newest),
          "opset {0} is not supported, only {1} to {2}", version, kOldestOpset, newest);
  opsets[normalizeDomain(domain)] = version;
}

const onnx::OpSchema *GraphImporter::findSchema(const onnx::NodeProto &node) const {
  using Registry = onnx::OpSchemaRegistry;
  std::string domain = normalizeDomain(node.domain());
  const onnx::OpSchema *newest = Registry::Schema(node.op_type(), domain);
  if (!newest)
    return nullptr;
  require(opsets.contains(domain), "the model names no opset for this op");
  int64_t opset = opsets.at(domain);
  const onnx::OpSchema *schema = Registry::Schema(node.op_type(), opset, domain);
  // ONNX Runtime's optimizer writes this op into the opsets before it was standard.
  if (!schema && node.op_type() == "LayerNormalization")
    return newest;
  require(schema, "opset {0} does not have this op", opset);
  require(!domain.empty() || opset >= kOldestOpset ||
              schema == Registry::Schema(node.op_type(), kOldestOpset),
          "opset {0} is not supported, except for the ops that are the same in opset {1}", opset,
          kOldestOpset);
  return schema;
}

/// Most of these are the tensor form of shape arithmetic.
static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) {
      op.erase();
      continue;
    }
    for (Region &region : op.getRegions())
      eraseDeadOps(region.front());
  }
}

void GraphImporter::importModel(onnx::ModelProto &model, ModuleOp module) {
  onnx::GraphProto &graph = *model.mutable_graph();
  for (const onnx::FunctionProto &function : model.functions())
    functions[{normalizeDomain(function.domain()), function.name(), function.overload()}] =
        &function;
  require(!model.opset_import().empty(), "the model names no opset; the file may be truncated");
  requireSupportedOps(graph);
  for (const onnx::OperatorSetIdProto &opset : model.opset_import())
    addOpset(opset.domain(), opset.version());
  producer = model.producer_name();

  builder.setInsertionPointToEnd(module.getBody());
  auto function = func::FuncOp::create(builder, "main", builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  llvm::StringSet<> initializers;
  for (const onnx::TensorProto &initializer : graph.initializer())
    initializers.insert(initializer.name());
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!initializers.contains(input.name()))
      importInput(input, function);

  Values results = importBody(graph);
  builder.setLoc(module.getLoc());
  func::ReturnOp::create(builder, results);
  function.setType(builder.getFunctionType(function.getArgumentTypes(), TypeRange(results)));
  for (auto [position, output] : llvm::enumerate(graph.output()))
    function.setResultAttr(position, NgDialect::kNameAttr, builder.getStringAttr(output.name()));
  eraseDeadOps(function.front());
  if (SmallVector<StringRef> files = tensors.getExternalFiles(); !files.empty())
    module->setAttr(kSourcesAttr, builder.getStrArrayAttr(files));
}

void GraphImporter::importInput(const onnx::ValueInfoProto &input, func::FuncOp function) {
  enter(input.name());
  require(!values.contains(input.name()), "two inputs have this name");
  const onnx::TypeProto::Tensor &tensor = input.type().tensor_type();
  require(tensor.has_shape(), "an input must be a tensor of known rank");
  SmallVector<int64_t> shape;
  SmallVector<StringRef> names;
  for (const onnx::TensorShapeProto::Dimension &dimension : tensor.shape().dim()) {
    // Some exporters write -1 for a dynamic size.
    bool isStatic = dimension.has_dim_value() && dimension.dim_value() >= 0;
    shape.push_back(isStatic ? dimension.dim_value() : ShapedType::kDynamic);
    names.push_back(dimension.dim_param());
  }
  Type type =
      getCheckedTensorType(shape, importElementType(tensor.elem_type(), builder.getContext()));

  NamedAttrList attributes;
  attributes.set(NgDialect::kNameAttr, builder.getStringAttr(input.name()));
  if (!llvm::all_of(names, std::mem_fn(&StringRef::empty)))
    attributes.set(NgDialect::kDimsAttr, builder.getStrArrayAttr(names));
  unsigned position = function.getNumArguments();
  (void)function.insertArgument(position, type, builder.getDictionaryAttr(attributes),
                                builder.getLoc());
  values[input.name()] = function.getArgument(position);
}

Values GraphImporter::importBody(onnx::GraphProto &graph) {
  require(graph.sparse_initializer().empty(), "sparse initializers are not supported");
  for (onnx::TensorProto &initializer : *graph.mutable_initializer()) {
    enter(initializer.name());
    values[initializer.name()] = emitter.constant(tensors.take(initializer));
  }
  for (onnx::NodeProto &node : *graph.mutable_node())
    importNode(node);
  return llvm::map_to_vector(graph.output(), [&](const onnx::ValueInfoProto &output) {
    enter(output.name());
    Value value = lookUp(output.name());
    require(isa<TensorType>(value.getType()), "an output must be a tensor");
    return value;
  });
}

Values GraphImporter::importSubgraph(onnx::GraphProto graph, ValueRange arguments) {
  require(size_t(graph.input_size()) == arguments.size(),
          "the graph '{0}' must have {1} inputs, but has {2}", graph.name(), arguments.size(),
          graph.input_size());
  llvm::SaveAndRestore outerValues(values);
  for (auto [input, argument] : llvm::zip_equal(graph.input(), arguments))
    values[input.name()] = argument;
  // After a failure, these go on naming the inner node.
  Location loc = builder.getLoc();
  std::string type = opType;
  Values outputs = importBody(graph);
  builder.setLoc(loc);
  opType = type;
  return outputs;
}

Values GraphImporter::importOp(onnx::NodeProto &proto, Values inputs) {
  static const onnx::OpSchema kNoSchema;
  // Only an op's definition can still hold one that is unsupported.
  const OpEntry *entry = lookUpOp(getQualifiedName(proto));
  require(entry, "its definition needs {0}, which is not supported", getQualifiedName(proto));
  const onnx::OpSchema *schema = findSchema(proto);
  if (schema)
    schema->Verify(proto);
  Node node(proto, schema ? *schema : kNoSchema, std::move(inputs), *this);
  Values outputs =
      std::visit([&](auto convert) { return Values{convert(emitter, node)}; }, entry->convert);
  if (!schema)
    node.requireAllRead();
  return outputs;
}

void GraphImporter::importNode(onnx::NodeProto &proto) {
  // A node without a name goes by that of its first output.
  StringRef nodeName = proto.name();
  for (StringRef output : proto.output())
    if (nodeName.empty())
      nodeName = output;
  enter(nodeName, proto.op_type());
  ++nodeCount;
  Values inputs = llvm::map_to_vector(
      proto.input(), [&](StringRef name) { return name.empty() ? Value() : lookUp(name); });
  Values outputs;
  if (const onnx::FunctionProto *function = findFunction(proto)) {
    llvm::SaveAndRestore path(callPath, callPath + nodeName.str() + "/");
    outputs = importCall(*function, proto, inputs);
  } else {
    outputs = importOp(proto, std::move(inputs));
  }
  outputs.resize(proto.output_size());
  for (auto [name, output] : llvm::zip_equal(proto.output(), outputs))
    values[name] = output;
}

void GraphImporter::enter(StringRef name, StringRef type) {
  if (isInDefinition)
    return;
  builder.setLoc(NameLoc::get(builder.getStringAttr(callPath + name)));
  opType = type;
}

Value GraphImporter::lookUp(StringRef name) const {
  require(values.contains(name), "'{0}' is no input, initializer or output of an earlier node",
          name);
  require(bool(values.at(name)), "'{0}' is an optional output that is not supported", name);
  return values.at(name);
}
