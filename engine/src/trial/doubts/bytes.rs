//! Whether a program may look at an object as something that it is not.

use crate::c::grammar::{Construct, Field};
use crate::c::query::{ancestors, callee, is_literal};
use crate::c::syntax::Node;
use crate::trial::view::View;

fn is_arithmetic(specifier: Node) -> bool {
    specifier.is(Construct::SizedTypeSpecifier) || specifier.is(Construct::PrimitiveType) && specifier.text() != "void"
}

fn has_pointer(node: Node) -> bool {
    node.descendants().any(|part| part.kind().is_pointer_declarator())
}

/// Each cast of an object's address to a pointer to numbers: their type, and the operand.
fn casts_to_numbers<'a>(view: &View<'a>) -> Vec<(Node<'a>, Node<'a>)> {
    let casts = view.all(Construct::CastExpression).filter_map(|cast| {
        let (target, operand) = (cast.field(Field::Type)?, cast.field(Field::Value)?.unparenthesized());
        let is_fresh = is_literal(operand) || callee(operand).is_some_and(|name| name.ends_with("alloc"));
        let specifier = target.field(Field::Type).filter(|specifier| is_arithmetic(*specifier))?;
        (target.text().matches('*').count() == 1 && !is_fresh).then_some((specifier, operand))
    });
    casts.collect()
}

/// The declarations of a name, each as its type and its declarator.
fn declarations_of<'a>(view: &View<'a>, name: &str) -> Vec<(Node<'a>, Node<'a>)> {
    let declarations = view.all(Construct::Declaration).chain(view.all(Construct::ParameterDeclaration));
    let declared = declarations.flat_map(|node| {
        node.fields(Field::Declarator)
            .into_iter()
            .filter_map(move |declarator| Some((node.field(Field::Type)?, declarator)))
    });
    declared.filter(|(_, declarator)| declarator.declared_name().is_some_and(|other| other.text() == name)).collect()
}

/// Other than through a union.
fn reads_bytes(view: &View) -> bool {
    let has_void_pointer =
        view.all(Construct::Declaration).chain(view.all(Construct::ParameterDeclaration)).any(|node| {
            let is_variable =
                |declarator: &Node| declarator.descendants().all(|part| !part.is(Construct::FunctionDeclarator));
            let is_of_a_prototype = ancestors(node).any(|outer| outer.is(Construct::Declaration));
            node.field(Field::Type).is_some_and(|ty| ty.text() == "void")
                && node.fields(Field::Declarator).iter().any(is_variable)
                && !is_of_a_prototype
        });
    let copies =
        view.nodes.iter().any(|node| callee(*node).is_some_and(|name| ["memcpy", "memmove", "memcmp"].contains(&name)));
    has_void_pointer || copies || !casts_to_numbers(view).is_empty()
}

pub fn may_show_an_address(view: &View) -> bool {
    let has_pointer_member = view.all(Construct::FieldDeclaration).any(has_pointer);
    let overlays_one =
        view.all(Construct::UnionSpecifier).filter_map(|union| union.field(Field::Body)).any(|members| {
            let is_plain_pointer = |member: &Node| {
                member.fields(Field::Declarator).iter().all(|declarator| declarator.is(Construct::PointerDeclarator))
            };
            let holds_records = members
                .descendants()
                .any(|part| part.is(Construct::TypeIdentifier) || part.is(Construct::StructSpecifier));
            (has_pointer(members) || holds_records && has_pointer_member)
                && !members.children().iter().all(is_plain_pointer)
        });
    let addressed = view
        .all(Construct::PointerExpression)
        .filter(|node| node.operator() == "&")
        .filter_map(|node| node.field(Field::Argument));
    let is_pointer = |name: Node| {
        declarations_of(view, name.unparenthesized().text()).iter().any(|(_, declarator)| has_pointer(*declarator))
    };
    let has_pointer_array = view
        .all(Construct::PointerDeclarator)
        .any(|node| node.inner_declarator().is_some_and(|inner| inner.is(Construct::ArrayDeclarator)));
    overlays_one
        || reads_bytes(view) && (has_pointer_member || has_pointer_array || addressed.into_iter().any(is_pointer))
}

pub fn may_show_a_float(view: &View) -> bool {
    let has_floats = view.all(Construct::PrimitiveType).any(|ty| ["float", "double"].contains(&ty.text()));
    has_floats && (view.all(Construct::UnionSpecifier).next().is_some() || reads_bytes(view))
}

/// C lets an object be read as its own type, signed or not, and as characters. No sanitizer checks that.
pub fn reads_as_another_type(view: &View) -> bool {
    let kind = |specifier: Node| {
        let words = specifier.text().split_whitespace().filter(|word| !["signed", "unsigned", "int"].contains(word));
        words.collect::<Vec<_>>().join(" ")
    };
    casts_to_numbers(view).into_iter().filter(|(target, _)| kind(*target) != "char").any(|(target, operand)| {
        let variable = operand.descendants().find(|part| part.is(Construct::Identifier));
        let declared = variable.map_or(Vec::new(), |variable| declarations_of(view, variable.text()));
        declared.into_iter().any(|(specifier, _)| is_arithmetic(specifier) && kind(specifier) != kind(target))
    })
}

/// No sanitizer sees a pointer run from one member, or one row, into the next. One to characters may do so.
pub fn may_leave_a_part(view: &View) -> bool {
    let is_part = |array: &Node| {
        array.inner_declarator().is_some_and(|inner| inner.is(Construct::ArrayDeclarator))
            || ancestors(*array).any(|outer| outer.is(Construct::FieldDeclaration))
    };
    let is_members_address = |node: &Node| {
        node.operator() == "&"
            && node.field(Field::Argument).is_some_and(|inner| inner.unparenthesized().is(Construct::FieldExpression))
    };
    let has_parts = view.all(Construct::ArrayDeclarator).any(|array| is_part(&array))
        || view.all(Construct::PointerExpression).any(|node| is_members_address(&node));
    let is_moved = |name: &Node| {
        ancestors(*name).find(|outer| !outer.is(Construct::ParenthesizedExpression)).is_some_and(|user| {
            let is_indexed = user.is(Construct::SubscriptExpression)
                && user.field(Field::Index).is_some_and(|index| index.text() != "0");
            is_indexed || user.is(Construct::UpdateExpression) || ["+", "-", "+=", "-="].contains(&user.operator())
        })
    };
    let is_wide_pointer = |name: Node| {
        let is_parameter =
            |declarator: Node| declarator.parent().is_some_and(|parent| parent.is(Construct::ParameterDeclaration));
        declarations_of(view, name.text()).into_iter().any(|(specifier, declarator)| {
            !specifier.text().contains("char")
                && (has_pointer(declarator) || declarator.is(Construct::ArrayDeclarator) && is_parameter(declarator))
        })
    };
    has_parts && view.all(Construct::Identifier).filter(is_moved).any(is_wide_pointer)
}

#[cfg(test)]
mod tests {
    use super::super::check;

    #[test]
    fn an_address_shows_through_a_union_a_copy_or_a_cast() {
        check(
            super::may_show_an_address,
            &[
                "union { int *p; char b[8]; } u;",
                "struct s { int *p; }; union { struct s s; long n; } u;",
                "void f(int *p) { long n; memcpy(&n, &p, 8); }",
                "int f(int *p) { return ((char *)&p)[7]; }",
                "int f(int *p) { void *v = &p; char *c = v; return c[7]; }",
            ],
            &[
                "union { int *p; char *q; } u; union { int i; float f; } v;",
                "int f(int x) { int *p = &x; return *(char *)p; }",
                "void free(void *p); struct s { int *p; }; void f(struct s s) { s.p = (int *)malloc(4); free(s.p); }",
            ],
        );
    }

    #[test]
    fn a_pointer_that_moves_within_a_member_or_a_row_may_leave_it() {
        check(
            super::may_leave_a_part,
            &[
                "int m[2][2]; void f(int *p) { p[2] = 1; }",
                "struct { int a, b; } s; void f(void) { int *p = &s.a; *++p = 1; }",
            ],
            &[
                "int t[4]; void f(int *p) { p[2] = 1; }",
                "int m[2][2]; void f(char *c, int *p) { c[9] = m[1][1] + *p + p[0]; }",
            ],
        );
    }

    #[test]
    fn only_characters_and_the_other_sign_may_alias_a_number() {
        check(
            super::reads_as_another_type,
            &["int f(int x) { return *(float *)&x; }", "char b[8]; int f(void) { return *(int *)(b + 4); }"],
            &[
                "int f(long x) { return *(unsigned long int *)&x + *(signed char *)&x; }",
                "struct { int m; } s; int *p = (int *)&s;",
            ],
        );
    }
}
