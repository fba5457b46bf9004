//! Calls of functions, and their variable arguments.

use super::order::Sequencing;
use super::places::Lvalue;
use super::statements::Flow;
use super::value::{Target, Value};
use super::{Frame, Halt, Machine, Step, unless};
use crate::semantics::MOST_CALL_DEPTH;
use crate::semantics::program::{Body, Definition, Expression};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Rank, Type, TypeId};

/// A value, with its type.
pub type Argument = (Value, TypeId);

impl<'p> Machine<'p> {
    pub(super) fn call(&mut self, operands: &[Expression], result: TypeId) -> Step<Value> {
        let evaluate = |machine: &mut Self, operand: &Expression| Ok((machine.evaluate(operand)?, operand.ty));
        let mut arguments = self.sequenced(|machine| machine.in_any_order(operands, Sequencing::None, evaluate))?;
        unless(arguments.iter().any(|(value, _)| *value == Value::Nothing), Rule::MissingReturnValue)?;
        let callee = arguments.remove(0);
        self.call_function(&callee, arguments, result)
    }

    pub(super) fn call_function(&mut self, callee: &Argument, arguments: Vec<Argument>, result: TypeId) -> Step<Value> {
        let function = match self.pointer(&callee.0)?.target {
            Target::Function(number) => &self.program.functions[number as usize],
            Target::Null => return Err(Rule::NullAccess.into()),
            Target::Number | Target::Object(_) | Target::Arguments { .. } => return Err(Rule::InvalidAccess.into()),
        };
        let (called_as, line) = (self.types.pointee(callee.1).unwrap_or(callee.1), self.line);
        let value = match &function.body {
            Body::Defined(definition) => {
                let declared: Vec<TypeId> =
                    definition.locals[..definition.parameter_count].iter().map(|it| it.ty).collect();
                unless(!self.fits(called_as, definition.ty, &declared, &arguments)?, Rule::CallType)?;
                self.as_body(true, |machine| machine.enter(definition, arguments))?
            }
            Body::Library(routine, ty) => {
                let fits = ty.map_or(Ok(true), |ty| self.fits(called_as, ty, &[], &arguments))?;
                // Clang has guessed the type of a built-in that only gcc has.
                if !fits && function.name.starts_with("__builtin_") {
                    return Err(Halt::Unsupported(format!("the function `{}`", function.name)));
                }
                unless(!fits, Rule::LibraryType)?;
                self.as_body(true, |machine| machine.call_library(*routine, &arguments, result))?
            }
            Body::Unsupported(construct) => return Err(Halt::Unsupported(construct.clone())),
        };
        self.line = line;
        Ok(value)
    }

    /// Whether a function of type `actual` may be called so. `declared` are its parameters, if it has no prototype.
    fn fits(&self, called_as: TypeId, actual: TypeId, declared: &[TypeId], arguments: &[Argument]) -> Step<bool> {
        let signature_of = |ty| self.types.signature(ty).ok_or_else(|| self.obstacle(ty));
        let (seen, own) = (signature_of(called_as)?, signature_of(actual)?);
        let parameters = own.parameters.as_deref().unwrap_or(declared);
        let has_all = arguments.len() == parameters.len() || own.is_variadic && arguments.len() > parameters.len();
        let is_passed = |(argument, ty): (&Argument, &TypeId)| {
            self.may_be_taken_as(argument, *ty) || own.parameters.is_none() && self.is_promoted_to(*ty, argument.1)
        };
        let has_prototypes = seen.parameters.is_some() && own.parameters.is_some();
        let are_passed = has_prototypes || arguments.iter().zip(parameters).all(is_passed);
        Ok(self.types.are_compatible(called_as, actual) && has_all && are_passed)
    }

    fn is_promoted_to(&self, ty: TypeId, promoted: TypeId) -> bool {
        match (&self.types[ty], &self.types[promoted]) {
            (Type::Integer(integer), _) => integer.rank < Rank::Int && promoted == TypeId::INT,
            (narrow, wide) => (narrow, wide) == (&Type::Float, &Type::Double),
        }
    }

    /// Whether an argument that no prototype has converted may be taken as a `ty`.
    pub(super) fn may_be_taken_as(&self, (value, given): &Argument, ty: TypeId) -> bool {
        let sees_bytes = |pointee: &TypeId| self.types.is_void_or_character(*pointee);
        match (&self.types[*given], &self.types[ty], value) {
            (Type::Integer(given), Type::Integer(taken), Value::Integer(number)) => {
                given.rank == taken.rank && taken.holds(*number)
            }
            (Type::Pointer(given), Type::Pointer(taken), _) if sees_bytes(given) && sees_bytes(taken) => true,
            _ => self.types.are_compatible(*given, ty),
        }
    }

    pub(super) fn enter(&mut self, function: &'p Definition, mut arguments: Vec<Argument>) -> Step<Value> {
        if self.frames.len() >= MOST_CALL_DEPTH {
            return Err(Halt::Exceeds(format!("its calls go more than {MOST_CALL_DEPTH} deep")));
        }
        let (extra_arguments, locals) =
            (arguments.split_off(function.parameter_count), vec![None; function.locals.len()]);
        self.spend_on_bytes(locals.len() as u64)?;
        self.calls = self.calls.wrapping_add(1);
        self.frames.push(Frame {
            function,
            locals,
            extra_arguments,
            blocks: Vec::new(),
            serial: self.calls,
            lists: Vec::new(),
            cleanups: Vec::new(),
        });
        let flow = self.pass(arguments).and_then(|()| self.execute(&function.body, None));
        self.end_locals(0..function.parameter_count);
        let has_an_open_list = self.frame()?.lists.iter().any(|list| list.is_open);
        self.frames.pop().into_iter().flat_map(|frame| frame.blocks).for_each(|id| self.memory.remove(id));
        let value = match flow? {
            Flow::Return(value) => value,
            Flow::Next => Value::Nothing,
            Flow::Break | Flow::Continue | Flow::Goto(_) => {
                return Err(Halt::Unsupported("a jump into an expression".into()));
            }
        };
        unless(has_an_open_list, Rule::VariableArgument)?;
        unless(function.is_noreturn, Rule::NoreturnReturns).map(|()| value)
    }

    fn pass(&mut self, arguments: Vec<Argument>) -> Step<()> {
        for (local, (value, given)) in arguments.into_iter().enumerate() {
            self.start_locals(&[local])?;
            let (object, ty) = (self.local(local)?, self.frame()?.function.locals[local].ty);
            let value = self.convert(value, given, ty)?;
            self.put(&Lvalue::of(object, ty), value)?;
            if self.frames.len() == 1 {
                self.arguments.extend(object.object());
            }
        }
        Ok(())
    }
}
