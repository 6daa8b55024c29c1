//===- Writer.cpp - From a module to an nGraph file -----------------------===//

#include "Writer.h"

#include "Cpio.h"
#include "Literals.h"

#include "ngdialect/Dialect/Elements.h"
#include "ngdialect/Dialect/Model.h"
#include "ngdialect/Dialect/NgOps.h"
#include "ngdialect/Formats/NGraph.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/JSON.h"

#include <deque>

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::ngraph;

constexpr StringLiteral kFunctionName = "Function_0";

/// v0.13.0 needs every element of a constant. Past this count, a splat takes the later short form.
constexpr int64_t kMaxExpandedSplatCount = 1 << 16;

namespace {
class FunctionWriter {
public:
  explicit FunctionWriter(NGraphContainer container) : container(container) {}

  std::string write(func::FuncOp function);

private:
  using Names = std::vector<std::string>;

  void writeOp(Operation *op);
  std::string addConstant(StringRef friendlyName, ElementsAttr value);
  /// Adds a node, and returns its name.
  std::string addNode(StringRef op, StringRef friendlyName, Json attributes, const Names &inputs,
                      unsigned outputCount = 1);
  std::string makeName(StringRef op, StringRef friendlyName);

  NGraphContainer container;
  /// The text of the nodes, one on each line.
  std::string nodes;
  DenseMap<Value, std::string> producers;
  /// The names that are taken, each with the last suffix that was tried on it.
  llvm::StringMap<unsigned> names{{kFunctionName, 0}, {kCpioTrailer, 0}};
  SmallVector<CpioRecord> records;
  std::deque<SmallVector<char, 0>> expandedConstants;
};
} // namespace

static std::string dump(const Json &json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::string FunctionWriter::makeName(StringRef op, StringRef friendlyName) {
  // A name is also that of a cpio record, which is short and ends at a NUL.
  bool isUsable = !friendlyName.empty() && friendlyName.size() < 4096 &&
                  !friendlyName.contains('\0') && llvm::json::isUTF8(friendlyName);
  StringRef stem = isUsable ? friendlyName : op;
  std::string name = stem.str();
  while (!names.try_emplace(name).second)
    name = (stem + "_" + Twine(++names[stem])).str();
  return name;
}

std::string FunctionWriter::addNode(StringRef op, StringRef friendlyName, Json attributes,
                                    const Names &inputs, unsigned outputCount) {
  std::string name = makeName(op, friendlyName);
  attributes["name"] = name;
  if (!friendlyName.empty() && friendlyName != name)
    attributes["friendly_name"] = friendlyName.str();
  attributes["op"] = op.str();
  attributes["inputs"] = inputs;
  attributes["control_deps"] = Json::array();
  for (unsigned output : llvm::seq(outputCount))
    attributes["outputs"].push_back(name + "_" + std::to_string(output));
  nodes += nodes.empty() ? "\n  " : ",\n  ";
  nodes += dump(attributes);
  return name;
}

static Json describeType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    refuse("nGraph's formats need arguments and results that are tensors");
  return {{"element_type", spellElementType(tensor.getElementType()).str()},
          {"shape", getShapeJson(tensor)}};
}

std::string FunctionWriter::addConstant(StringRef friendlyName, ElementsAttr value) {
  ShapedType type = value.getShapedType();
  Json attributes = describeType(type);
  auto splat = dyn_cast<SplatElementsAttr>(value);
  bool isShort = splat && type.getNumElements() > kMaxExpandedSplatCount;
  if (isShort)
    value = splat.resizeSplat(type.clone(Integers()));
  ArrayRef<char> bytes = getElementData(value, expandedConstants.emplace_back());

  if (container == NGraphContainer::Cpio && !isShort) {
    std::string name = addNode("Constant", friendlyName, std::move(attributes), {});
    records.push_back({names.find(name)->first(), {bytes.data(), bytes.size()}});
    return name;
  }
  Json &literals = attributes["value"] = Json::array();
  for (int64_t size = getElementByteCount(type.getElementType()); !bytes.empty();
       bytes = bytes.drop_front(size))
    literals.push_back(spellElement(bytes.data(), type.getElementType()));
  return addNode("Constant", friendlyName, std::move(attributes), {});
}

void FunctionWriter::writeOp(Operation *op) {
  StringRef friendlyName = getNodeName(op->getLoc());
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    producers[constant] = addConstant(friendlyName, constant.getValue());
    return;
  }
  if (auto cast = dyn_cast<tensor::CastOp>(op)) {
    producers[cast] = producers.lookup(cast.getSource());
    return;
  }
  // What legalize left without a form has no bearing on any tensor.
  std::optional<NodeForm> form = getNodeForm(op);
  if (!form)
    return;
  Names inputs;
  for (Value input : form->inputs.value_or(op->getOperands()))
    inputs.push_back(producers.at(input));
  if (form->constantInput)
    inputs.push_back(addConstant("", form->constantInput));
  unsigned count = op->getNumResults();
  std::string name = addNode(form->op, friendlyName, std::move(form->attributes), inputs, count);
  for (auto [n, result] : llvm::enumerate(op->getResults()))
    producers[result] =
        count == 1 ? name : addNode("GetOutputElement", "", {{"n", n}}, Names(count, name));
}

std::string FunctionWriter::write(func::FuncOp function) {
  Names parameters, results;
  for (auto [position, argument] : llvm::enumerate(function.getArguments())) {
    Json attributes = describeType(argument.getType());
    attributes["cacheable"] = false;
    parameters.push_back(addNode("Parameter", getInputName(function, position), attributes, {}));
    producers[argument] = parameters.back();
  }
  for (Operation &op : function.front())
    reportAt(op.getLoc(), [&] { writeOp(&op); });
  for (auto [position, result] : llvm::enumerate(function.front().back().getOperands())) {
    describeType(result.getType());
    results.push_back(addNode("Result", getOutputName(function, position), Json::object(),
                              {producers.at(result)}));
  }

  std::string json = "[{\"name\":" + dump(kFunctionName.str()) + ",\"ops\":[" + nodes +
                     "],\n \"parameters\":" + dump(parameters) + ",\n \"result\":" + dump(results) +
                     "}]\n";
  if (container == NGraphContainer::JSON)
    return json;
  records.insert(records.begin(), {kFunctionName, json});
  return writeCpio(records);
}

static LogicalResult inlineCalls(ModuleOp module) {
  if (!module.walk([](func::CallOp) { return WalkResult::interrupt(); }).wasInterrupted())
    return success();
  PassManager pm(module.getContext());
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  return pm.run(module);
}

FailureOr<std::string> ng::writeNGraph(ModuleOp module, NGraphContainer container) {
  module.getContext()->loadDialect<NgDialect>();
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<func::FuncOp> entry = getEntryFunction(*copy);
  if (failed(entry))
    return failure();
  entry->setPublic();
  if (failed(inlineCalls(*copy)))
    return failure();
  try {
    return reportAt(entry->getLoc(), [&] {
      legalize(*entry);
      return FunctionWriter(container).write(*entry);
    });
  } catch (const FormatError &) {
    return failure();
  }
}
