//===- Einsum.cpp - Products in Einstein's notation -----------------------===//
//
// Inputs are multiplied from left to right, each pair as one batched `ng.dot`.
//
//===----------------------------------------------------------------------===//

#include "OpTable.h"

using namespace mlir;
using namespace mlir::ng;
using namespace mlir::ng::onnx_import;

namespace {
/// Names an axis: a letter, or a negative number that counts an ellipsis's axes from their end.
using Label = int64_t;
using Labels = SmallVector<Label>;

struct Term {
  Value tensor;
  Labels labels;

  bool has(Label label) const { return llvm::is_contained(labels, label); }
  int64_t getAxis(Label label) const { return llvm::find(labels, label) - labels.begin(); }
  SmallVector<int64_t> getAxes(ArrayRef<Label> list) const {
    return llvm::map_to_vector(list, [&](Label label) { return getAxis(label); });
  }
};
} // namespace

static int64_t countLetters(StringRef text) { return llvm::count_if(text, llvm::isAlpha); }

static Labels parseLabels(StringRef text, int64_t ellipsisRank) {
  auto [before, after] = text.split("...");
  require(llvm::all_of(llvm::concat<const char>(before, after), llvm::isAlpha),
          "'{0}' must be letters, with at most one ellipsis", text);
  Labels labels(before.begin(), before.end());
  if (text.contains("..."))
    llvm::append_range(labels, llvm::seq<Label>(-std::max<int64_t>(ellipsisRank, 0), 0));
  llvm::append_range(labels, after);
  return labels;
}

static Labels join(std::initializer_list<ArrayRef<Label>> parts) {
  Labels labels;
  for (ArrayRef<Label> part : parts)
    llvm::append_range(labels, part);
  return labels;
}

/// Leaves each label on one axis. Axes of size 1 go too, which is how they broadcast.
static Term takeDiagonals(OpEmitter &b, Term term) {
  for (int64_t axis : llvm::reverse(llvm::seq<int64_t>(term.labels.size()))) {
    SymbolicShape shape = b.getShape(term.tensor);
    int64_t first = term.getAxis(term.labels[axis]);
    b.checkEqual(shape[first], shape[axis], "a diagonal needs equal sizes, not {} and {}");
    if (first == axis && shape[axis] != 1)
      continue;
    if (shape[axis] != 1) {
      shape[axis] = b.getSize(1);
      term.tensor = b.make<GatherElementsOp>(term.tensor, b.getPositions(shape, first), axis);
    }
    term.tensor = b.pick(term.tensor, axis, 0);
    term.labels.erase(term.labels.begin() + axis);
  }
  return term;
}

static Term sumUnless(OpEmitter &b, const Term &term, function_ref<bool(Label)> isKept) {
  SmallVector<int64_t> axes =
      term.getAxes(llvm::filter_to_vector(term.labels, std::not_fn(isKept)));
  if (axes.empty())
    return term;
  return {b.make<SumOp>(term.tensor, axes), llvm::filter_to_vector(term.labels, isKept)};
}

static Term contract(OpEmitter &b, Term lhs, Term rhs, function_ref<bool(Label)> isKept) {
  lhs = sumUnless(b, lhs, [&](Label label) { return isKept(label) || rhs.has(label); });
  rhs = sumUnless(b, rhs, [&](Label label) { return isKept(label) || lhs.has(label); });
  Labels batch, summed, rows;
  for (Label label : lhs.labels)
    (!rhs.has(label) ? rows : isKept(label) ? batch : summed).push_back(label);
  Labels columns = llvm::filter_to_vector(rhs.labels, [&](Label label) { return !lhs.has(label); });
  Value left = b.transpose(lhs.tensor, lhs.getAxes(join({batch, rows, summed})));
  Value right = b.transpose(rhs.tensor, rhs.getAxes(join({batch, summed, columns})));
  return {b.make<DotOp>(left, right, summed.size(), batch.size()), join({batch, rows, columns})};
}

/// `all` has the labels of every input, and `text` is what follows the arrow, if there is one.
static Labels getOutputLabels(Labels all, std::optional<StringRef> text) {
  llvm::sort(all);
  if (!text) {
    Labels labels = llvm::filter_to_vector(
        all, [&](Label label) { return label < 0 || llvm::count(all, label) == 1; });
    labels.erase(llvm::unique(labels), labels.end());
    return labels;
  }
  Labels labels = parseLabels(*text, all.empty() ? 0 : -all.front());
  for (Label label : labels)
    require(llvm::is_contained(all, label) && llvm::count(labels, label) == 1,
            "the output's label '{0}' must occur once there, and in an input", char(label));
  return labels;
}

Value onnx_import::importEinsum(OpEmitter &b, Node &node) {
  std::string equation = node.getString("equation").str();
  llvm::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> texts;
  left.split(texts, ',');
  Values inputs = node.getInputs();
  requireCount(texts, inputs.size(), "the equation's list of inputs");

  SmallVector<Term> terms;
  Labels all;
  for (auto [input, text] : llvm::zip_equal(inputs, texts)) {
    Labels labels = parseLabels(text, getRank(input) - countLetters(text));
    require(int64_t(labels.size()) == getRank(input), "'{0}' does not fit rank {1}", text,
            getRank(input));
    all.append(labels);
    terms.push_back(takeDiagonals(b, {input, labels}));
  }
  bool hasArrow = left.size() != equation.size();
  Labels output = getOutputLabels(all, hasArrow ? std::optional(right) : std::nullopt);

  ArrayRef<Term> pending = ArrayRef(terms).drop_front();
  auto isNeeded = [&](Label label) {
    return llvm::is_contained(output, label) ||
           llvm::any_of(pending, [&](const Term &term) { return term.has(label); });
  };
  Term result = terms.front();
  while (!pending.empty())
    result = contract(b, result, pending.consume_front(), isNeeded);
  result = sumUnless(b, result, isNeeded);

  Labels present;
  SmallVector<int64_t> unitAxes;
  for (auto [axis, label] : llvm::enumerate(output))
    result.has(label) ? present.push_back(label) : unitAxes.push_back(axis);
  return b.unsqueeze(b.transpose(result.tensor, result.getAxes(present)), unitAxes);
}
