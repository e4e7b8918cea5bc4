/* libclang, loaded at run time and only in a worker: clang_getCursorType is clang.getCursorType. */
#ifndef CLANG_API_H
#define CLANG_API_H

#include <clang-c/Index.h>

#include "spoor/base.h"

#define CLANG_FUNCTIONS(X)                     \
	X(createIndex)                         \
	X(Cursor_Evaluate)                     \
	X(Cursor_getArgument)                  \
	X(Cursor_getNumArguments)              \
	X(Cursor_getOffsetOfField)             \
	X(Cursor_getVarDeclInitializer)        \
	X(Cursor_hasAttrs)                     \
	X(Cursor_hasVarDeclExternalStorage)    \
	X(Cursor_hasVarDeclGlobalStorage)      \
	X(Cursor_isAnonymous)                  \
	X(Cursor_isAnonymousRecordDecl)        \
	X(Cursor_isDynamicCall)                \
	X(Cursor_isFunctionInlined)            \
	X(Cursor_isInlineNamespace)            \
	X(CXXConstructor_isCopyConstructor)    \
	X(CXXConstructor_isDefaultConstructor) \
	X(CXXConstructor_isMoveConstructor)    \
	X(CXXMethod_isCopyAssignmentOperator)  \
	X(CXXMethod_isDefaulted)               \
	X(CXXMethod_isMoveAssignmentOperator)  \
	X(CXXMethod_isStatic)                  \
	X(CXXMethod_isVirtual)                 \
	X(disposeDiagnostic)                   \
	X(disposeOverriddenCursors)            \
	X(disposeSourceRangeList)              \
	X(disposeString)                       \
	X(disposeTranslationUnit)              \
	X(EvalResult_dispose)                  \
	X(EvalResult_getAsDouble)              \
	X(EvalResult_getAsLongLong)            \
	X(EvalResult_getKind)                  \
	X(getAllSkippedRanges)                 \
	X(getArgType)                          \
	X(getCanonicalCursor)                  \
	X(getCanonicalType)                    \
	X(getClangVersion)                     \
	X(getCString)                          \
	X(getCursorBinaryOperatorKind)         \
	X(getCursorDefinition)                 \
	X(getCursorExtent)                     \
	X(getCursorLinkage)                    \
	X(getCursorLocation)                   \
	X(getCursorPrettyPrinted)              \
	X(getCursorReferenced)                 \
	X(getCursorResultType)                 \
	X(getCursorSemanticParent)             \
	X(getCursorSpelling)                   \
	X(getCursorType)                       \
	X(getCursorUnaryOperatorKind)          \
	X(getCursorUSR)                        \
	X(getCursorVisibility)                 \
	X(getDiagnostic)                       \
	X(getDiagnosticLocation)               \
	X(getDiagnosticSeverity)               \
	X(getDiagnosticSpelling)               \
	X(getElementType)                      \
	X(getEnumConstantDeclValue)            \
	X(getEnumDeclIntegerType)              \
	X(getExpansionLocation)                \
	X(getFieldDeclBitWidth)                \
	X(getFileContents)                     \
	X(getFileLocation)                     \
	X(getFileName)                         \
	X(getIncludedFile)                     \
	X(getNonReferenceType)                 \
	X(getNullCursor)                       \
	X(getNumArgTypes)                      \
	X(getNumDiagnostics)                   \
	X(getNumElements)                      \
	X(getNumOverloadedDecls)               \
	X(getOverloadedDecl)                   \
	X(getOverriddenCursors)                \
	X(getPointeeType)                      \
	X(getRangeEnd)                         \
	X(getRangeStart)                       \
	X(getResultType)                       \
	X(getSpecializedCursorTemplate)        \
	X(getSpellingLocation)                 \
	X(getTranslationUnitCursor)            \
	X(getTypeDeclaration)                  \
	X(getTypeSpelling)                     \
	X(getUnqualifiedType)                  \
	X(isConstQualifiedType)                \
	X(isCursorDefinition)                  \
	X(isFunctionTypeVariadic)              \
	X(isInvalidDeclaration)                \
	X(isPODType)                           \
	X(parseTranslationUnit2)               \
	X(saveTranslationUnit)                 \
	X(Type_getTemplateArgumentAsType)      \
	X(Type_getSizeOf)                      \
	X(Type_getValueType)                   \
	X(Type_visitFields)                    \
	X(visitChildren)

#define CLANG_MEMBER(name) __typeof__(clang_##name) *name;
extern struct clang_api {
	CLANG_FUNCTIONS(CLANG_MEMBER)
} clang;

int api_load(void);

typedef VEC(CXCursor) cursors;

char *api_string(struct arena *arena, CXString string); /* copies and disposes of it */
cursors api_children(struct arena *arena, CXCursor cursor);
cursors api_operands(struct arena *arena, CXCursor cursor); /* the children that are expressions */
cursors api_fields(struct arena *arena, CXType record);
bool api_is_null(CXCursor cursor);
bool api_is_expression(CXCursor cursor);
bool api_is_function(CXCursor cursor);
bool api_is_record(CXCursor cursor);
bool api_is_template(CXCursor declaration); /* or a member of one */
bool api_is_reference(CXType type);
bool api_in_macro(CXSourceLocation location);
bool api_integer(int64_t *out, CXCursor expression); /* whether it is an integer constant */

/* Keyed by the node that a declaration's or a label's cursor stands for. */
void *api_recall(const struct map *map, CXCursor declaration);
void api_remember(struct map *map, CXCursor declaration, const void *value);

#endif
