//===- ErrorMessage.h - An error sink for C++ callers ---------------------===//

#ifndef NGDIALECT_RUNTIME_ERRORMESSAGE_H
#define NGDIALECT_RUNTIME_ERRORMESSAGE_H

#include "ngdialect/Runtime/ABI.h"

#include <string>

namespace ngdialect {

/// Keeps what a module reports.
struct ErrorMessage : NgErrorSink {
  ErrorMessage() {
    report = [](NgErrorSink *sink, const char *message) {
      static_cast<ErrorMessage *>(sink)->text = message;
    };
  }

  std::string text;
};

} // namespace ngdialect

#endif // NGDIALECT_RUNTIME_ERRORMESSAGE_H
