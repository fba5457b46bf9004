//! The names of tree-sitter-c's grammar, as types. No other file spells one.

use std::sync::LazyLock;

use strum::{EnumString, IntoStaticStr};

/// What a node of the syntax tree is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[strum(serialize_all = "snake_case")]
pub enum Construct {
    AbstractArrayDeclarator,
    AbstractFunctionDeclarator,
    AbstractParenthesizedDeclarator,
    AbstractPointerDeclarator,
    AlignofExpression,
    ArgumentList,
    ArrayDeclarator,
    AssignmentExpression,
    AttributeSpecifier,
    AttributedDeclarator,
    AttributedStatement,
    BinaryExpression,
    BitfieldClause,
    BreakStatement,
    CallExpression,
    CaseStatement,
    CastExpression,
    CharLiteral,
    CommaExpression,
    Comment,
    CompoundLiteralExpression,
    CompoundStatement,
    ConditionalExpression,
    ContinueStatement,
    Declaration,
    DoStatement,
    EnumSpecifier,
    Enumerator,
    #[strum(serialize = "ERROR")]
    Error,
    ExpressionStatement,
    ExtensionExpression,
    False,
    FieldDeclaration,
    FieldDeclarationList,
    FieldExpression,
    FieldIdentifier,
    ForStatement,
    FunctionDeclarator,
    FunctionDefinition,
    GenericExpression,
    GnuAsmExpression,
    GotoStatement,
    Identifier,
    IfStatement,
    InitDeclarator,
    InitializerList,
    InitializerPair,
    LabeledStatement,
    MacroTypeSpecifier,
    Null,
    NumberLiteral,
    OffsetofExpression,
    ParameterDeclaration,
    ParenthesizedDeclarator,
    ParenthesizedExpression,
    PointerDeclarator,
    PointerExpression,
    PreprocArg,
    PreprocCall,
    PreprocDef,
    PreprocDefined,
    PreprocDirective,
    PreprocElif,
    PreprocElifdef,
    PreprocElse,
    PreprocFunctionDef,
    PreprocIf,
    PreprocIfdef,
    PreprocInclude,
    PreprocParams,
    PrimitiveType,
    ReturnStatement,
    SehLeaveStatement,
    SehTryStatement,
    SizedTypeSpecifier,
    SizeofExpression,
    StatementIdentifier,
    StorageClassSpecifier,
    StringLiteral,
    StructSpecifier,
    SubscriptExpression,
    SwitchStatement,
    True,
    TypeDefinition,
    TypeDescriptor,
    TypeIdentifier,
    TypeQualifier,
    UnaryExpression,
    UnionSpecifier,
    UpdateExpression,
    WhileStatement,
    /// Punctuation, a keyword, or a construct that nothing asks for.
    Other,
}

/// The place of a child in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
#[strum(serialize_all = "snake_case")]
pub enum Field {
    Alternative,
    Argument,
    Arguments,
    Body,
    Condition,
    Consequence,
    Declarator,
    #[strum(serialize = "field")]
    Member,
    Function,
    Index,
    Initializer,
    Label,
    Left,
    Name,
    Operator,
    Parameters,
    Register,
    Right,
    Size,
    Type,
    Update,
    Value,
}

pub(super) fn language() -> tree_sitter::Language {
    tree_sitter_c::LANGUAGE.into()
}

impl Construct {
    pub(super) fn of(node: tree_sitter::Node) -> Self {
        static BY_ID: LazyLock<Vec<Construct>> = LazyLock::new(|| {
            let language = language();
            let named = |id: u16| language.node_kind_for_id(id).and_then(|name| name.parse().ok());
            (0..language.node_kind_count() as u16).map(|id| named(id).unwrap_or(Construct::Other)).collect()
        });
        // The id of an error lies beyond those of the grammar.
        BY_ID.get(usize::from(node.kind_id())).copied().unwrap_or(Self::Error)
    }

    fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_statement(self) -> bool {
        self.name().ends_with("_statement")
    }

    /// Names and literals do not count.
    pub fn is_expression(self) -> bool {
        self.name().ends_with("_expression")
    }

    pub fn is_specifier(self) -> bool {
        self.name().ends_with("_specifier")
    }

    pub fn is_directive(self) -> bool {
        self.name().starts_with("preproc_")
    }

    pub fn is_literal(self) -> bool {
        self.name().ends_with("_literal") || matches!(self, Self::Null | Self::True | Self::False)
    }

    pub fn is_pointer_declarator(self) -> bool {
        matches!(self, Self::PointerDeclarator | Self::AbstractPointerDeclarator)
    }
}

impl Field {
    pub(super) fn name(self) -> &'static str {
        self.into()
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn every_name_is_one_of_the_grammar() {
        for construct in Construct::iter().filter(|construct| *construct != Construct::Other) {
            assert_ne!(language().id_for_node_kind(construct.name(), true), 0, "{construct:?}");
        }
        for field in Field::iter() {
            assert!(language().field_id_for_name(field.name()).is_some(), "{field:?}");
        }
    }
}
