//! Mutations of what is declared, and new declarations.

use rand::Rng;

use super::operands::{INTEGER_TYPES, Mutator};
use crate::c::edit::Edit;
use crate::c::grammar::{Construct, Field};
use crate::c::query;
use crate::c::syntax::Node;

/// None of them promises anything that a function might not keep.
const HARMLESS_ATTRIBUTES: &[&str] = &["noinline", "used", "cold", "warn_unused_result", "aligned(16)", "tainted_args"];

fn declares_a_function(declaration: Node) -> bool {
    declaration.fields(Field::Declarator).into_iter().any(|declarator| {
        std::iter::successors(Some(declarator), |it| it.inner_declarator())
            .any(|it| it.is(Construct::FunctionDeclarator))
    })
}

impl Mutator<'_, '_> {
    /// A function that the program does not define keeps its types, since those are the library's.
    pub fn change_type(&mut self) -> Option<Vec<Edit>> {
        let node = self.any_node(|_, node| {
            let is_number =
                node.is(Construct::SizedTypeSpecifier) || node.is(Construct::PrimitiveType) && node.text() != "void";
            let is_fixed = |outer: Node| outer.is(Construct::Declaration) && declares_a_function(outer);
            let is_of_main = |parent: Node| query::function_name(parent) == "main";
            is_number
                && node.parent().is_some_and(|parent| !parent.is(Construct::SizedTypeSpecifier) && !is_of_main(parent))
                && !query::ancestors(node).any(is_fixed)
        })?;
        Some(vec![Edit::replace(node.range(), self.number_type())])
    }

    pub fn change_storage(&mut self) -> Option<Vec<Edit>> {
        let declaration = self.any_node(|_, node| {
            let is_in_a_head = node.parent().is_some_and(|parent| parent.is(Construct::ForStatement));
            node.is(Construct::Declaration) && !declares_a_function(node) && !is_in_a_head
        })?;
        let declarator = declaration.field(Field::Declarator)?;
        let (inner, value) = (declarator.inner_declarator().unwrap_or(declarator), declarator.field(Field::Value));
        let before = |word: &str| Edit::insert(declaration.start(), format!("{word} "));
        let lasting = self.pick(&["static", "static", "_Thread_local static"]);
        let is_constant = |value: Node| !value.descendants().any(|part| part.is(Construct::Identifier));
        Some(match (self.rng.random_range(0..5), value) {
            (0, _) => vec![before("volatile")],
            (1, _) => vec![before("const")],
            (2, Some(value)) => vec![Edit::delete(inner.end()..value.end())],
            (_, Some(value)) if !is_constant(value) && value.is(Construct::InitializerList) => return None,
            (_, Some(value)) if !is_constant(value) => {
                let assignment = format!("; {}", inner.declared_name()?.text());
                vec![before(lasting), Edit::insert(inner.end(), assignment)]
            }
            _ => vec![before(lasting)],
        })
    }

    pub fn add_attribute(&mut self) -> Option<Vec<Edit>> {
        let function = self.any_node(|_, node| node.is(Construct::FunctionDefinition))?;
        Some(vec![Edit::insert(function.start(), format!("__attribute__(({})) ", self.pick(HARMLESS_ATTRIBUTES)))])
    }

    pub fn add_object(&mut self) -> Option<Vec<Edit>> {
        let gap = self.gap()?;
        let (scope, name, type_name) = (gap.scope, self.fresh_name("object"), self.number_type());
        let storage = self.pick(&["", "", "", "static ", "static const ", "const "]);
        let [first, second] =
            [(); 2].map(|()| if storage.starts_with("static") { self.constant() } else { self.number(scope) });
        let (length, width) = (self.pick(&[2, 3, 4, 16, 100, 1000]), self.rng.random_range(1..9));
        let field_type = self.pick(&INTEGER_TYPES[1..]);
        let declaration = match self.rng.random_range(0..12) {
            0 => format!("{storage}{type_name} {name}[{length}] = {{{first}, {second}}};"),
            1 => format!("{storage}{type_name} {name}[{length}] = {{[0 ... 1] = {first}}};"),
            2 => format!("{storage}{type_name} {name}[2][{length}] = {{{{{first}}}, {{0, {second}}}}};"),
            3 => format!("{type_name} {name}[{length}];"),
            4 => format!("{storage}char {name}[{}] = {};", self.pick(&["", "20", "100"]), self.string()),
            5 => format!("{type_name} {name}[(unsigned char){first} + 1];"),
            6 => format!(
                "{storage}struct {{ {type_name} a; {field_type} b : {width}; char c[3]; }} {name} = {{{first}, {second}}};"
            ),
            7 => format!("{storage}union {{ {type_name} a; {field_type} b[2]; void *c; }} {name} = {{{first}}};"),
            8 => format!(
                "struct {{ {type_name} *a; {field_type} b; }} {name} = {{(void *){}, {first}}};",
                self.pointer(scope)
            ),
            9 => format!("struct {{ {type_name} a; {field_type} b; }} {name}[2];"),
            _ => format!("{type_name} *{name} = (void *){};", self.pointer(scope)),
        };
        Some(vec![self.insertion(gap, &[declaration])])
    }

    /// A small function, and a call of it.
    pub fn add_function(&mut self) -> Option<Vec<Edit>> {
        let gap = self.gap()?;
        let (name, result) = (self.fresh_name("helper"), self.fresh_name("result"));
        let (number_type, target_type) = (self.number_type(), self.number_type());
        let (returned, body) = match self.rng.random_range(0..7) {
            0 => (number_type.to_owned(), "*p = n;\n  return n;"),
            1 => (number_type.to_owned(), "if (!p) {\n    return n;\n  }\n  return *p;"),
            2 => (format!("{target_type} *"), "return n ? p : 0;"),
            3 => (format!("{target_type} *"), "return p + (long)n;"),
            4 => (number_type.to_owned(), "static int calls;\n  calls++;\n  return n + calls;"),
            5 => (number_type.to_owned(), "return (long)n & 1 ? p[(long)n] : 100 / ((long)n | 1);"),
            _ => (number_type.to_owned(), "return n;"),
        };
        let linkage = self.pick(&["static ", "static inline ", ""]);
        let definition = format!("{linkage}{returned} {name}({target_type} *p, {number_type} n) {{\n  {body}\n}}\n");
        let (mut lines, mut callee) = (Vec::new(), name.clone());
        if self.chance(25) {
            callee = self.fresh_name("callee");
            lines.push(format!("__typeof__({name}) *{callee} = {name};"));
        }
        let call =
            |this: &mut Self| format!("{callee}((void *){}, {})", this.pointer(gap.scope), this.number(gap.scope));
        lines.push(format!("{returned} {result} = {};", call(self)));
        if self.chance(50) {
            lines.push(format!("{result} = {};", call(self)));
        }
        Some(vec![self.before_the_function(gap.offset, definition)?, self.insertion(gap, &lines)])
    }
}
