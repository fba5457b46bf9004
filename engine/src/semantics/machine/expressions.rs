//! Evaluates expressions.

use std::ops::RangeInclusive;

use super::order::Sequencing;
use super::value::{Pointer, Target, Value};
use super::{Halt, Machine, Seen, Step, unless};
use crate::semantics::MOST_WATCHED_VALUES;
use crate::semantics::answer::Choice;
use crate::semantics::program::{Body, Expression, Location, Operation, Place, Update};
use crate::semantics::rules::Rule;
use crate::semantics::types::{Type, TypeId};

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Step<Value> {
        self.move_to(expression.line);
        self.nested(|machine| machine.operate(expression))
    }

    /// The value of an operand, after which its operator's line is the current one again.
    fn operand(&mut self, operand: &Expression) -> Step<Value> {
        let line = self.line;
        let value = self.evaluate(operand)?;
        self.line = line;
        Ok(value)
    }

    pub(super) fn test(&mut self, condition: &Expression) -> Step<bool> {
        let value = self.sequenced(|machine| machine.operand(condition))?;
        self.truth(&value)
    }

    fn operate(&mut self, Expression { operation, ty, .. }: &Expression) -> Step<Value> {
        let truth = |is_true: bool| Value::Integer(is_true.into());
        match operation {
            Operation::Integer(number) => Ok(Value::Integer(*number)),
            Operation::Float(number) => Ok(self.floating(*number, *ty)),
            Operation::Complex(parts) => {
                let (real, imaginary) =
                    self.in_either_order(|it| it.evaluate(&parts[0]), |it| it.evaluate(&parts[1]))?;
                Ok(Value::Complex([self.float(&real)?, self.float(&imaginary)?]))
            }
            Operation::Measure(bytes) => {
                self.relies_on(Choice::Layout);
                Ok(Value::Integer((*bytes).into()))
            }
            Operation::Function(number) => match &self.program.functions[*number].body {
                // Even its address is not known, since it may be weak.
                Body::Unsupported(construct) => Err(Halt::Unsupported(construct.clone())),
                _ => Ok(Value::Pointer(Pointer::to(Target::Function(*number as u32), 0))),
            },
            Operation::Load(place) => self.read(place),
            Operation::AddressOf(place) => self.address_of(place, false),
            Operation::Decay(array) => self.address_of(array, true),
            Operation::SizeOfArray(array) => Ok(Value::Integer(self.locate(array)?.pointer.end.into())),
            Operation::SizeOfType(lengths, element_size) => self.size_of_type(lengths, *element_size),
            Operation::Convert(operand) => self.operand(operand).and_then(|value| self.convert(value, operand.ty, *ty)),
            Operation::Negate(operand) => self.operand(operand).and_then(|value| self.negate(&value, *ty)),
            Operation::Complement(operand) => self.operand(operand).and_then(|value| self.complement(&value, *ty)),
            Operation::Not(operand) => self.operand(operand).and_then(|value| Ok(truth(!self.truth(&value)?))),
            Operation::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let values = self.in_either_order(|it| it.evaluate(left), |it| it.evaluate(right))?;
                self.apply(*operator, &values.0, &values.1, [left.ty, right.ty])
            }
            Operation::And(operands) => self.short_circuit(operands, false).map(truth),
            Operation::Or(operands) => self.short_circuit(operands, true).map(truth),
            Operation::Comma(operands) => {
                self.sequenced(|machine| machine.evaluate(&operands[0]))?;
                self.evaluate(&operands[1])
            }
            Operation::Conditional(operands) => {
                let chosen = if self.test(&operands[0])? { &operands[1] } else { &operands[2] };
                self.evaluate(chosen)
            }
            Operation::OrElse(operands) => self.or_else(operands, *ty),
            Operation::Assign(target, value) => self.assign(target, value),
            Operation::Update(update) => self.update(update),
            Operation::Call(operands) => self.call(operands, *ty),
            Operation::Statements(block) => self.statement_expression(block, *ty),
            Operation::NextArgument(list) => {
                let is_a_parameter = matches!(list.operation, Operation::Load(_));
                self.operand(list).and_then(|list| self.next_argument(&list, is_a_parameter, *ty))
            }
            Operation::Narrow(values, operand) => {
                self.operand(operand).and_then(|value| check_narrow(&value, Some(values)).map(|()| value))
            }
            Operation::Watch(number, operand) => self.watch(*number, operand),
            Operation::Unsupported(construct) => Err(Halt::Unsupported(construct.clone())),
        }
    }

    fn read(&mut self, place: &Place) -> Step<Value> {
        let start = self.footprint.mark();
        let lvalue = self.locate(place)?;
        self.load(&lvalue, start)
    }

    fn size_of_type(&mut self, lengths: &[Expression], element_size: u64) -> Step<Value> {
        let mut size = i128::from(element_size);
        for length in self.in_any_order(lengths, Sequencing::None, Self::evaluate)? {
            let length = self.integer(&length)?;
            unless(length <= 0, Rule::ArrayLength)?;
            size = size.saturating_mul(length);
        }
        if size > i32::MAX.into() {
            return Err(Halt::Unsupported("an array type of more than 2 GiB".into()));
        }
        Ok(Value::Integer(size))
    }

    fn address_of(&mut self, place: &Place, is_of_first_element: bool) -> Step<Value> {
        let lvalue = self.locate(place)?;
        let pointer = if is_of_first_element { self.first_element(&lvalue) } else { lvalue.pointer };
        // The end of an array has an address, but no members and no elements.
        let needs_its_object = is_of_first_element || matches!(place.location, Location::Member(..));
        let is_at_the_end = pointer.offset >= pointer.end && self.types.size(lvalue.ty).is_some_and(|size| size > 0);
        unless(needs_its_object && is_at_the_end, Rule::PointerArithmetic)?;
        self.expose(pointer, &lvalue).map(Value::Pointer)
    }

    /// The first operand settles the result if its truth is `decisive`.
    fn short_circuit(&mut self, [first, second]: &[Expression; 2], decisive: bool) -> Step<bool> {
        if self.test(first)? == decisive {
            return Ok(decisive);
        }
        let value = self.operand(second)?;
        self.truth(&value)
    }

    fn or_else(&mut self, [first, second]: &[Expression; 2], ty: TypeId) -> Step<Value> {
        let value = self.sequenced(|machine| machine.operand(first))?;
        if self.truth(&value)? { self.convert(value, first.ty, ty) } else { self.evaluate(second) }
    }

    fn assign(&mut self, target: &Place, source: &Expression) -> Step<Value> {
        let start = self.footprint.mark();
        let (lvalue, value) = self.in_either_order(|it| it.locate(target), |it| it.evaluate(source))?;
        if let Operation::Load(_) = source.operation {
            let extent = self.extent(&lvalue)?;
            unless(self.footprint.last_partly_overlaps(extent.object, &extent.bits), Rule::OverlappingAssignment)?;
        }
        self.store(&lvalue, value, start)
    }

    fn update(&mut self, update: &Update) -> Step<Value> {
        let Update { operator, target, operand, computed_in, yields_old_value, narrow } = update;
        let (start, mut operand_start) = (self.footprint.mark(), 0);
        let evaluate_operand = |machine: &mut Self| {
            operand_start = machine.footprint.mark();
            machine.evaluate(operand)
        };
        let (lvalue, right) = self.in_either_order(|it| it.locate(target), evaluate_operand)?;
        let extent = self.extent(&lvalue)?;
        self.footprint.check_updated_value(operand_start, extent.object, &extent.bits)?;
        let old = self.load(&lvalue, start)?;
        // A real target stays real, also beside a complex operand.
        let left_type =
            if self.types.is_complex(lvalue.ty) { *computed_in } else { self.types.real_type(*computed_in) };
        let left = self.convert(old.clone(), lvalue.ty, left_type)?;
        check_narrow(&left, narrow.as_ref())?;
        let result = self.apply(*operator, &left, &right, [left_type, operand.ty])?;
        check_narrow(&result, narrow.as_ref())?;
        let result = self.convert(result, *computed_in, lvalue.ty)?;
        let new = self.store(&lvalue, result, start)?;
        Ok(if *yields_old_value { old } else { new })
    }

    fn watch(&mut self, number: usize, operand: &Expression) -> Step<Value> {
        let value = self.evaluate(operand)?;
        let seen = match (&self.types[operand.ty], &value) {
            (Type::Integer(integer), Value::Integer(number)) => Seen::Integer(*integer, *number),
            (Type::Float, Value::Float(number)) => Seen::Float(*number as f32),
            (Type::Double, Value::Float(number)) => Seen::Double(*number),
            _ => Seen::NoNumber,
        };
        let values = self.watched.entry(number).or_default();
        values.extend((values.len() < MOST_WATCHED_VALUES).then_some(seen));
        Ok(value)
    }
}

fn check_narrow(value: &Value, values: Option<&RangeInclusive<i128>>) -> Step<()> {
    match (value, values) {
        (Value::Integer(number), Some(values)) if values.contains(number) => Ok(()),
        (Value::Integer(_) | Value::Huge(_), Some(_)) => {
            Err(Halt::Unsupported("a value beyond a bit-field wider than int, on which gcc and clang differ".into()))
        }
        _ => Ok(()),
    }
}
