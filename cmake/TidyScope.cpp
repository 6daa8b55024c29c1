//===- TidyScope.cpp - Keeps clang-tidy to the project's own code ---------===//
//
// clang-tidy reports nothing from system headers. But the first check that asks for a node's parent
// makes it load and map all of MLIR's, which takes several times as long as the rest of its run.
// `./dev lint` loads this plugin, which limits that map, and every other walk, to our declarations.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
struct ScopeLimiter final : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    std::vector<Decl *> scope;
    // Loading the precompiled header is slow, so only the file that makes it looks into it.
    const SourceManager &sources = context.getSourceManager();
    TranslationUnitDecl *unit = context.getTranslationUnitDecl();
    StringRef name = sources.getFileEntryRefForID(sources.getMainFileID())->getName();
    for (Decl *decl : name.contains("Precompiled") ? unit->decls() : unit->noload_decls())
      if (!sources.isInSystemHeader(decl->getLocation()))
        scope.push_back(decl);
    context.setTraversalScope(scope);
  }
};

struct LimitScopeAction final : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &, StringRef) override {
    return std::make_unique<ScopeLimiter>();
  }
  bool ParseArgs(const CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<LimitScopeAction> registration("ng-tidy-scope",
                                                                  "Skips system headers");
