//===- Parser.cpp - Reads a kernel's PTX ----------------------------------===//

#include "Simulator.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

using namespace ptx;

static std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = 0; (start = text.find_first_not_of(separators, start)) != text.npos;)
    start += parts.emplace_back(text.substr(start, text.find_first_of(separators, start) - start))
                 .size();
  return parts;
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::contains(modifiers, modifier);
}

/// Reads the tables of the math functions, and returns their addresses.
static std::map<std::string, Word> readConstants(std::string_view module, std::string &bytes) {
  std::map<std::string, Word> addresses;
  for (size_t start = 0; (start = module.find("\n.const ", start)) != module.npos; ++start) {
    // .const .align A .b8 NAME[SIZE] = {BYTE, ...};
    auto words = split(module.substr(start, module.find(';', start) - start), "\n []={},");
    size_t first = addresses[words[4]] = (bytes.size() + 15) / 16 * 16;
    bytes.resize(first + std::stoul(words[5]));
    for (auto [offset, byte] : words | std::views::drop(6) | std::views::enumerate)
      bytes[first + offset] = char(std::stoi(byte));
  }
  return addresses;
}

static Word readLiteral(const std::string &text) {
  if (text.starts_with("0f") || text.starts_with("0d"))
    return std::stoull(text.substr(2), nullptr, 16);
  return std::stoull(text, nullptr, 0);
}

Kernel::Kernel(std::string_view module, const std::string &kernelName)
    : initialRegisters(kFixedSlotCount, 1) {
  std::map<std::string, Word> symbols = readConstants(module, constants);
  std::map<std::string, size_t> slots{{"%tid.x", kThreadId}, {"%ctaid.x", kBlockId}};
  auto getSlot = [&](const std::string &name) {
    auto [entry, isNew] = slots.try_emplace(name, initialRegisters.size());
    if (!isNew)
      return entry->second;
    Word value = 0;
    if (std::isdigit(name[0]) || name[0] == '-')
      value = readLiteral(name);
    else if (name.starts_with(kernelName + "_param_"))
      value = sizeof(Word) * std::stoul(name.substr(name.rfind('_') + 1));
    else if (symbols.contains(name))
      value = symbols.at(name);
    initialRegisters.push_back(value);
    return entry->second;
  };

  module.remove_prefix(module.find('{', module.find(".entry " + kernelName + "(")));
  std::string body;
  for (const std::string &line : split(module.substr(0, module.find("\n}\n")), "\n"))
    body += line.substr(0, line.find("//")) + ' ';
  for (const std::string &statement : split(body, ";")) {
    std::vector<std::string> words = split(statement, " \t,{}[]");
    auto word = words.begin();
    // A label within braces may be defined again, so it is forgotten when that happens.
    for (; word != words.end() && word->ends_with(':'); ++word) {
      word->pop_back();
      if (!word->starts_with('$'))
        slots.erase(*word);
      initialRegisters[getSlot(*word)] = instructions.size();
    }
    if (word == words.end() || word->starts_with('.'))
      continue;
    Instruction &instruction = instructions.emplace_back();
    instruction.isGuardNegated = word->starts_with("@!");
    instruction.guard = word->starts_with('@')
                            ? getSlot(word++->substr(1 + instruction.isGuardNegated))
                            : size_t(kTrue);
    instruction.modifiers = split(*word, ".");
    size_t end = statement.find(*word) + word->size();
    instruction.startsWithVector = statement.find('{', end) < statement.find(',', end);
    instruction.name = instruction.modifiers.front();
    while (++word != words.end()) {
      std::vector<std::string> terms = split(*word, "+");
      instruction.operands.push_back(
          {getSlot(terms[0]), terms.size() > 1 ? std::stoll(terms[1]) : 0});
    }
    if (!(instruction.run = findBehaviour(instruction)))
      throw std::logic_error("the simulator does not know" + statement);
  }
}
