//! Turns Clang's syntax tree into a program that the interpreter can run.

mod attributes;
mod clang;
mod declarations;
mod disclosure;
mod expressions;
mod initializers;
mod literals;
mod packing;
mod places;
mod statements;
mod tree;
mod type_declarations;
mod type_names;
mod variable_types;
mod wide_bit_fields;

use std::collections::BTreeSet;

use fnv::{FnvHashMap, FnvHashSet};

pub use clang::{Clang, Dump, Source};
pub use expressions::WATCH;
pub use tree::Node;

use super::program::{Body, Case, Cleanup, Function, Label, Program, Static, Variable};
use super::types::{Qualified, TypeId, Types};
use crate::c::{DataModel, lexer};
use packing::Packing;
use type_names::TypeNames;

/// What is unsupported, in words.
type Obstacle = String;

/// The names that a program shares with the world outside.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// The functions and variables that it uses but does not define.
    pub externals: BTreeSet<String>,
    /// The functions that it defines.
    pub definitions: BTreeSet<String>,
}

/// What a declaration's id stands for.
#[derive(Clone, Copy)]
enum Entity {
    Local(usize),
    Static(usize),
    Constant(i128),
    /// Its record, and its index there.
    Member(TypeId, usize),
    Type(Qualified),
}

struct Lowering<'a> {
    names: TypeNames,
    entities: FnvHashMap<&'a str, Entity>,
    statics: Vec<Static>,
    functions: Vec<Function>,
    /// The statics that have linkage, and the functions, by name.
    static_numbers: FnvHashMap<&'a str, usize>,
    function_numbers: FnvHashMap<&'a str, usize>,
    used_names: BTreeSet<&'a str>,
    /// The ids of the expressions in initializers. One for a range of elements comes several times.
    initializing: FnvHashSet<&'a str>,
    packing: Packing,
    /// The bits of each double that a `long double` literal of the program spells exactly.
    long_doubles: BTreeSet<u64>,
    /// The names of those that have been declared so far.
    wide_bit_fields: BTreeSet<&'a str>,
    /// Whether each `__builtin_isinf_sign` is the program's own. glibc's `isinf` expands to it, and promises no sign.
    asks_for_signs_of_infinities: bool,
    function: FunctionState<'a>,
}

/// What is known of the function that is being lowered.
#[derive(Default)]
struct FunctionState<'a> {
    result: Option<TypeId>,
    locals: Vec<Variable>,
    cleanups: Vec<Cleanup>,
    /// The locals of each block that is open.
    blocks: Vec<Vec<usize>>,
    /// The number of each label, by the id of its declaration or of its case.
    labels: FnvHashMap<&'a str, Label>,
    /// The number after that of the last label that has been passed.
    next_label: Label,
    /// The cases and the default of each switch that is open.
    switches: Vec<(Vec<Case>, Option<Label>)>,
    /// The length of each variable array, by the id of its declaration.
    lengths: FnvHashMap<&'a str, &'a Node<'a>>,
}

/// The program is an obstacle if something in it acts without the run ever coming to it.
pub fn lower<'a>(
    root: &'a Node<'a>,
    text: &[u8],
    model: DataModel,
    warnings: &str,
) -> (Result<Program, Obstacle>, Symbols) {
    let tokens = lexer::tokens(text);
    let spells = |name| tokens.iter().any(|token| token.is(name));
    let mut lowering = Lowering {
        names: TypeNames::new(model),
        entities: FnvHashMap::default(),
        statics: Vec::new(),
        functions: Vec::new(),
        static_numbers: FnvHashMap::default(),
        function_numbers: FnvHashMap::default(),
        used_names: BTreeSet::new(),
        initializing: FnvHashSet::default(),
        packing: Packing::of(text, &tokens),
        long_doubles: literals::exact_long_doubles(&tokens),
        wide_bit_fields: BTreeSet::new(),
        asks_for_signs_of_infinities: spells("__builtin_isinf_sign") && !spells("isinf"),
        function: FunctionState::default(),
    };
    lowering.declare_argument_lists();
    root.inner.iter().for_each(|declaration| lowering.external_declaration(declaration));
    lowering.disown_doubtful_definitions(root);
    let symbols = lowering.symbols(root);
    let Lowering { names, statics, functions, wide_bit_fields, .. } = lowering;
    let program = Program { types: names.types, statics, functions };
    let obstacle = attributes::obstacle_in_program(root, text, &tokens)
        .or_else(|| clang::obstacle_in(warnings))
        .or_else(|| wide_bit_fields::obstacle_in(&tokens, &wide_bit_fields));
    (obstacle.map_or(Ok(program), Err), symbols)
}

impl<'a> Lowering<'a> {
    fn types(&self) -> &Types {
        &self.names.types
    }

    fn type_of(&mut self, node: &Node) -> Qualified {
        self.names.resolve(&node.ty)
    }

    fn symbols(&self, root: &Node) -> Symbols {
        let has_body = |node: &&Node| node.kind == "FunctionDecl" && declarations::body_of(node).is_some();
        let definitions: BTreeSet<String> = root.inner.iter().filter(has_body).map(|it| it.name.to_string()).collect();
        let is_defined = |name: &str| {
            definitions.contains(name) || self.static_numbers.get(name).is_some_and(|it| self.statics[*it].is_defined)
        };
        let externals = self.used_names.iter().filter(|name| !is_defined(name)).filter_map(|name| {
            let Some(rest) = name.strip_prefix("__builtin_") else { return Some(*name) };
            // Only a built-in that stands for a function of the library needs anything from outside.
            let body = &self.functions[*self.function_numbers.get(name)?].body;
            matches!(body, Body::Library(_, Some(_)) if rest != "alloca").then_some(rest)
        });
        Symbols { externals: externals.map(str::to_owned).collect(), definitions }
    }
}

/// The first `N` children.
fn children<'a, const N: usize>(node: &'a Node<'a>) -> Result<&'a [Node<'a>; N], Obstacle> {
    node.inner.first_chunk().ok_or_else(|| unknown(node))
}

fn unknown(node: &Node) -> Obstacle {
    match node.kind {
        "GCCAsmStmt" => "inline assembly".into(),
        "IndirectGotoStmt" | "AddrLabelExpr" => "a computed goto".into(),
        "DesignatedInitUpdateExpr" => "an initializer that overrides a part of another's value".into(),
        "AtomicExpr" => "an atomic operation".into(),
        "UnaryOperator" | "BinaryOperator" => format!("the operator `{}`", node.opcode),
        "ImplicitCastExpr" | "CStyleCastExpr" => format!("a conversion of the kind {}", node.cast_kind),
        kind => format!("what Clang calls a {kind}"),
    }
}
