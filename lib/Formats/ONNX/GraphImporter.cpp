//===- GraphImporter.cpp - From an ONNX model to a function ---------------===//

#include "GraphImporter.h"

#include "OpTable.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

#include <onnx/defs/schema.h>

#include <set>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

/// Before this, broadcasting and many ops' attributes had other forms.
constexpr int64_t kOldestOpset = 7;

static bool isStandardDomain(StringRef domain) { return domain.empty() || domain == "ai.onnx"; }

static void collectUnsupportedOps(const onnx::GraphProto &graph, std::set<std::string> &names) {
  for (const onnx::NodeProto &node : graph.node()) {
    if (!isStandardDomain(node.domain()))
      names.insert(node.domain() + "." + node.op_type());
    else if (!lookUpOp(node.op_type()))
      names.insert(node.op_type());
    for (const onnx::AttributeProto &attribute : node.attribute())
      collectUnsupportedOps(attribute.g(), names);
  }
}

static int64_t getOpset(const onnx::ModelProto &model) {
  auto standard = llvm::find_if(model.opset_import(), [](const onnx::OperatorSetIdProto &opset) {
    return isStandardDomain(opset.domain());
  });
  require(standard != model.opset_import().end(),
          "the model names no ONNX opset; the file may be truncated");
  int64_t newest = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  require(kOldestOpset <= standard->version() && standard->version() <= newest,
          "opset {0} is not supported, only {1} to {2}", standard->version(), kOldestOpset, newest);
  return standard->version();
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
  std::set<std::string> unsupported;
  collectUnsupportedOps(graph, unsupported);
  require(unsupported.empty(), "unsupported ONNX ops: {0}", llvm::join(unsupported, ", "));
  opset = getOpset(model);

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
    return lookUp(output.name());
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

void GraphImporter::importNode(onnx::NodeProto &proto) {
  // A node without a name goes by that of its first output.
  StringRef nodeName = proto.name();
  for (StringRef output : proto.output())
    if (nodeName.empty())
      nodeName = output;
  enter(nodeName, proto.op_type());
  const onnx::OpSchema *schema = onnx::OpSchemaRegistry::Schema(proto.op_type(), opset);
  require(schema, "opset {0} does not have this op", opset);
  schema->Verify(proto);

  Values inputs = llvm::map_to_vector(
      proto.input(), [&](StringRef name) { return name.empty() ? Value() : lookUp(name); });
  Node node(proto, *schema, std::move(inputs), *this);
  Values outputs = std::visit([&](auto convert) { return Values{convert(emitter, node)}; },
                              lookUpOp(proto.op_type())->convert);
  outputs.resize(proto.output_size());
  for (auto [name, output] : llvm::zip_equal(proto.output(), outputs))
    values[name] = output;
}

void GraphImporter::enter(StringRef name, StringRef type) {
  builder.setLoc(NameLoc::get(builder.getStringAttr(name)));
  opType = type;
}

Value GraphImporter::lookUp(StringRef name) const {
  require(values.contains(name), "'{0}' is no input, initializer or output of an earlier node",
          name);
  require(bool(values.at(name)), "'{0}' is an optional output that is not supported", name);
  return values.at(name);
}
