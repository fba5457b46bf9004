//! Functions and variables.

use super::disclosure::LENGTH_OF;
use super::tree::Node;
use super::{Entity, FunctionState, Lowering, Obstacle, attributes};
use crate::semantics::program::{
    Action, Body, Cleanup, Definition, Expression, Function, Initializer, Location, Operation, Origin, Place, Static,
    Variable,
};
use crate::semantics::routines::{BuiltIn, Routine};
use crate::semantics::types::{Qualified, Type, TypeId};

pub fn body_of<'a>(function: &'a Node<'a>) -> Option<&'a Node<'a>> {
    function.inner.iter().find(|child| child.kind == "CompoundStmt")
}

fn initializer_of<'a>(variable: &'a Node<'a>) -> Option<&'a Node<'a>> {
    variable.contents().next_back().filter(|_| !variable.init.is_empty())
}

impl<'a> Lowering<'a> {
    pub(super) fn external_declaration(&mut self, node: &'a Node<'a>) {
        match (node.kind, body_of(node)) {
            // Headers define many functions that nothing calls.
            ("FunctionDecl", Some(_)) if !node.is_used && node.storage_class == "static" => {}
            ("FunctionDecl", Some(body)) => {
                let number = self.function_named(&node.name);
                self.names.enter_scope();
                self.functions[number].body = self.definition(node, body).map_or_else(Body::Unsupported, Body::Defined);
                self.names.leave_scope();
                self.function = FunctionState::default();
            }
            ("VarDecl", _) => self.static_variable(node, true),
            _ => self.type_declaration(node),
        }
    }

    /// A call may use a definition that is not in the program: the library's, or one that `inline` stands for.
    pub(super) fn disown_doubtful_definitions(&mut self, root: &'a Node<'a>) {
        let declarations = || root.inner.iter().filter(|node| node.kind == "FunctionDecl");
        for definition in declarations().filter(|node| body_of(node).is_some()) {
            let own = || declarations().filter(|node| node.name == definition.name);
            let is_gnu = definition.attributes().any(|attribute| attribute.kind == "GNUInlineAttr");
            let is_only_inline = |node: &Node| node.inline && (node.storage_class == "extern") == is_gnu;
            let is_the_librarys = Routine::named(&definition.name).is_some()
                || definition.attributes().any(|attribute| attribute.kind == "BuiltinAttr");
            let is_internal = || own().any(|node| node.storage_class == "static");
            let obstacle = if is_the_librarys && !is_internal() {
                "its own definition of the library's"
            } else if is_only_inline(definition) && !is_internal() && (is_gnu || own().all(is_only_inline)) {
                "the lack of an external definition for the inline function"
            } else {
                continue;
            };
            let number = self.function_named(&definition.name);
            self.functions[number].body = Body::Unsupported(format!("{obstacle} `{}`", definition.name));
        }
    }

    /// Until its definition comes, it is the library's.
    pub(super) fn function_named(&mut self, name: &'a str) -> usize {
        if let Some(number) = self.function_numbers.get(name) {
            return *number;
        }
        let routine = match Routine::named(name) {
            Some(Routine::BuiltIn(BuiltIn::IsinfSign)) if !self.asks_for_signs_of_infinities => {
                Some(Routine::BuiltIn(BuiltIn::Isinf))
            }
            routine => routine,
        };
        let known = routine.and_then(|routine| match routine.prototype() {
            Some(prototype) => Some(Body::Library(routine, Some(self.names.read(&prototype)?.ty))),
            None => Some(Body::Library(routine, None)),
        });
        let body = known.unwrap_or_else(|| Body::Unsupported(format!("the function `{name}`")));
        self.functions.push(Function { name: name.to_owned(), body });
        self.function_numbers.insert(name, self.functions.len() - 1);
        self.functions.len() - 1
    }

    fn definition(&mut self, node: &'a Node<'a>, body: &'a Node<'a>) -> Result<Definition, Obstacle> {
        attributes::placement(node, None)?;
        self.function.blocks.push(Vec::new());
        self.survey(body);
        for child in &node.inner {
            self.type_declaration(child);
        }
        for parameter in node.inner.iter().filter(|child| child.kind == "ParmVarDecl") {
            self.local_variable(parameter)?;
        }
        let parameter_count = self.function.locals.len();
        let ty = self.type_of(node).ty;
        self.function.result = self.types().signature(ty).map(|signature| signature.result);
        let body = self.statement(body);
        let FunctionState { locals, cleanups, .. } = std::mem::take(&mut self.function);
        Ok(Definition { ty, locals, cleanups, parameter_count, body, is_noreturn: attributes::is_noreturn(node) })
    }

    /// Notes what is needed before the text comes to it: labels, and the lengths of variable arrays.
    fn survey(&mut self, node: &'a Node<'a>) {
        let number = self.function.labels.len();
        match node.kind {
            "LabelStmt" => _ = self.function.labels.entry(node.decl_id).or_insert(number),
            "CaseStmt" | "DefaultStmt" => _ = self.function.labels.entry(node.id).or_insert(number),
            "TypedefDecl" if node.name.starts_with(LENGTH_OF) => self.function.lengths.extend(length_in(node)),
            _ => {}
        }
        node.array_filler.iter().chain(&node.inner).for_each(|child| self.survey(child));
    }

    fn variable(&mut self, node: &Node) -> Result<Variable, Obstacle> {
        let Qualified { ty, qualifiers } = self.type_of(node);
        let alignment = attributes::placement(node, None)?.least_alignment;
        Ok(Variable { ty, qualifiers, alignment, origin: Origin::Declaration })
    }

    pub(super) fn add_local(&mut self, variable: Variable) -> usize {
        let FunctionState { locals, blocks, .. } = &mut self.function;
        blocks.last_mut().into_iter().for_each(|block| block.push(locals.len()));
        locals.push(variable);
        locals.len() - 1
    }

    fn local_variable(&mut self, node: &'a Node<'a>) -> Result<usize, Obstacle> {
        let variable = self.variable(node)?;
        self.refuse_inner_lengths(variable.ty)?;
        let local = self.add_local(variable);
        self.entities.insert(node.id, Entity::Local(local));
        Ok(local)
    }

    /// What a declaration within a function does when the run comes to it.
    pub(super) fn local_declaration(&mut self, node: &'a Node<'a>) -> Result<Action, Obstacle> {
        match (node.kind, node.storage_class) {
            ("VarDecl", "static") => {
                self.static_variable(node, false);
                let ty = self.type_of(node).ty;
                self.refuse_inner_lengths(ty)?;
            }
            ("VarDecl", "extern") => self.static_variable(node, true),
            ("VarDecl", _) => return self.automatic_variable(node),
            ("FunctionDecl", _) => _ = attributes::placement(node, None)?,
            ("TypedefDecl", _) if node.name.starts_with(LENGTH_OF) => {}
            ("TypedefDecl", _) => {
                let ty = self.type_of(node).ty;
                self.type_declaration(node);
                if self.is_variable(ty) {
                    return self.variable_typedef(node, ty);
                }
            }
            _ => self.type_declaration(node),
        }
        Ok(Action::Nothing)
    }

    fn automatic_variable(&mut self, node: &'a Node<'a>) -> Result<Action, Obstacle> {
        let local = self.local_variable(node)?;
        let ty = self.function.locals[local].ty;
        let length = match (self.is_variable(ty), self.function.lengths.get(node.id)) {
            (false, _) => None,
            (true, Some(length)) => Some(self.expression(length)),
            (true, None) => return Err("this array of variable length".into()),
        };
        let initializer = initializer_of(node).map(|it| self.initializer(it, ty));
        let cleanup = attributes::cleanup(node)?;
        // Clang may build the result in the variable itself, and the cleanup then changes it.
        if cleanup.is_some() && self.function.result == Some(ty) && self.types().layout(ty).is_some() {
            return Err("a `cleanup` of a struct that may be returned, on which gcc and clang differ".into());
        }
        let cleanup = cleanup.map(|function| self.add_cleanup(local, function, node.line));
        Ok(Action::Declare { local, initializer, length, cleanup, line: node.line })
    }

    fn add_cleanup(&mut self, local: usize, function: &'a Node<'a>, line: u32) -> usize {
        let Variable { ty, qualifiers, .. } = self.function.locals[local];
        let place = Place { location: Location::Local(local), ty: Qualified { ty, qualifiers }, line };
        let pointer = self.names.types.id_of(Type::Pointer(ty));
        let address = Expression { operation: Operation::AddressOf(place.into()), ty: pointer, line };
        let operation = Operation::Call(vec![self.expression(function), address]);
        let call = Expression { operation, ty: TypeId::VOID, line };
        self.function.cleanups.push(Cleanup { local, call, first_label: self.function.next_label });
        self.function.cleanups.len() - 1
    }

    fn static_variable(&mut self, node: &'a Node<'a>, has_linkage: bool) {
        let variable = self.variable(node).unwrap_or_else(|_| {
            let ty = self.names.types.unsupported(&format!("of `{}`, with its attributes", node.name));
            Variable { ty, qualifiers: Default::default(), alignment: None, origin: Origin::Declaration }
        });
        let (ty, is_definition) = (variable.ty, node.storage_class != "extern" || !node.init.is_empty());
        let number = match self.static_numbers.get(&*node.name).filter(|_| has_linkage) {
            Some(&number) => {
                if is_definition {
                    self.statics[number].variable = variable;
                }
                number
            }
            None => {
                self.statics.push(Static {
                    name: node.name.to_string(),
                    variable,
                    is_defined: false,
                    initializer: None,
                });
                self.statics.len() - 1
            }
        };
        if has_linkage {
            self.static_numbers.insert(&node.name, number);
        }
        self.entities.insert(node.id, Entity::Static(number));
        self.statics[number].is_defined |= is_definition;
        if let Some(initializer) = initializer_of(node) {
            // A compound literal within it is static too, so no block may be open.
            let blocks = std::mem::take(&mut self.function.blocks);
            self.statics[number].initializer = Some(self.initializer(initializer, ty));
            self.function.blocks = blocks;
        }
    }

    pub(super) fn add_literal(&mut self, variable: Variable, initializer: Initializer) -> usize {
        self.statics.push(Static { name: String::new(), variable, is_defined: true, initializer: Some(initializer) });
        self.statics.len() - 1
    }
}

/// The array that one of our typedefs names, and its length.
fn length_in<'a>(typedef: &'a Node<'a>) -> Option<(&'a str, &'a Node<'a>)> {
    let [name, ty] = typedef.inner.first()?.inner.first_chunk()?;
    let mut layers = std::iter::successors(Some(ty), |ty| ty.inner.first());
    let array = layers.find(|ty| ty.kind != "QualType" && ty.kind != "ParenType")?;
    let length = array.inner.last().filter(|_| array.kind == "VariableArrayType")?;
    Some((name.unwrapped().referenced_decl.as_ref()?.id, length))
}
