//===- Report.h - What ng-run has to say ----------------------------------===//

#ifndef NGDIALECT_TOOLS_NG_RUN_REPORT_H
#define NGDIALECT_TOOLS_NG_RUN_REPORT_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace ngdialect {

/// Gathers each finding both as text and as JSON, and prints one of the two.
class Report {
public:
  template <typename... Arguments>
  void addLine(const char *format, Arguments &&...arguments) {
    text += llvm::formatv(format, std::forward<Arguments>(arguments)...).str() + "\n";
  }

  void addField(llvm::StringLiteral key, llvm::json::Value value) {
    fields[key] = std::move(value);
  }

  void print(llvm::raw_ostream &os, bool asJson) && {
    if (asJson)
      os << llvm::formatv("{0:2}\n", llvm::json::Value(std::move(fields)));
    else
      os << text;
  }

private:
  std::string text;
  llvm::json::Object fields;
};

/// JSON has no NaN or infinity.
inline llvm::json::Value toFiniteOrNull(double number) {
  return std::isfinite(number) ? llvm::json::Value(number) : nullptr;
}

} // namespace ngdialect

#endif // NGDIALECT_TOOLS_NG_RUN_REPORT_H
