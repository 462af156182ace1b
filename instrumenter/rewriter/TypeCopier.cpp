#include "rewriter/TypeCopier.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace gpuinstr {

using namespace clang;

namespace {

const char *keywordOf(const RecordDecl &Record) {
  return Record.isUnion() ? "union " : "struct ";
}

std::string alignmentOf(const Decl &Declared, const ASTContext &Context) {
  const unsigned Bytes = Declared.getMaxAlignment() / Context.getCharWidth();
  return Bytes ? " __attribute__((__aligned__(" + std::to_string(Bytes) + ")))"
               : "";
}

} // namespace

// NOLINTBEGIN(misc-no-recursion): types nest
std::string TypeCopier::nameOf(QualType Type) {
  const clang::Type *Plain = Type.getCanonicalType().getTypePtr();
  if (const auto Known = Names.find(Plain); Known != Names.end())
    return Known->second;
  const std::string Name = describe(*Plain);
  return Names[Plain] = Name;
}

std::string TypeCopier::describe(const clang::Type &Type) {
  if (Type.isBooleanType())
    return "_Bool";
  if (Type.isBuiltinType())
    return QualType(&Type, 0).getAsString();
  if (const auto *Enum = dyn_cast_or_null<EnumDecl>(Type.getAsTagDecl()))
    return Enum->isComplete() ? nameOf(Enum->getIntegerType()) : "int";
  if (Type.isPointerType() || Type.isReferenceType())
    return nameOf(Type.getPointeeType()) + " *";
  if (const auto *Array = dyn_cast<ConstantArrayType>(&Type)) {
    const std::string Element = nameOf(Array->getElementType());
    const std::string Name = newName();
    Definitions += "typedef " + Element + " " + Name + "[" +
                   std::to_string(Array->getSize().getZExtValue()) + "];\n";
    return Name;
  }
  const RecordDecl *Record = Type.getAsRecordDecl();
  Record = Record ? Record->getDefinition() : nullptr;
  // A function or a handle, which is only ever pointed to.
  if (!Record || Record->isInvalidDecl())
    return "void";
  // Named before its fields are, since one may point back to it.
  const std::string Name = Names[&Type] = keywordOf(*Record) + newName();
  const std::string Fields = fieldsOf(*Record);
  Definitions += Name + Fields + ";\n";
  return Name;
}

std::string TypeCopier::fieldsOf(const RecordDecl &Record) {
  std::string Text = " {";
  for (const FieldDecl *Field : Record.fields()) {
    Text += " ";
    if (Field->isAnonymousStructOrUnion()) {
      const RecordDecl &Inner = *Field->getType()->getAsRecordDecl();
      Text += keywordOf(Inner) + fieldsOf(Inner);
    } else {
      Text += nameOf(Field->getType()) + " " + Field->getNameAsString();
    }
    if (Field->isBitField())
      Text += " : " + std::to_string(Field->getBitWidth()
                                         ->EvaluateKnownConstInt(Context)
                                         .getZExtValue());
    Text += alignmentOf(*Field, Context) + ";";
  }
  return Text + " }" + alignmentOf(Record, Context);
}
// NOLINTEND(misc-no-recursion)

void TypeCopier::copyAlias(const char *Name) {
  for (const NamedDecl *Found :
       Context.getTranslationUnitDecl()->lookup(&Context.Idents.get(Name)))
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(Found)) {
      const std::string Type = nameOf(Alias->getUnderlyingType());
      Definitions += "typedef " + Type + " " + Name + ";\n";
      return;
    }
}

std::string TypeCopier::newName() {
  return "__gpuinstr_type" + std::to_string(++NamesMade);
}

} // namespace gpuinstr
