//! Variable arguments (C11 7.16).
//!
//! The state of a list is kept by the frame that has started it. The `va_list` itself holds only a pointer to that.

use super::calls::Argument;
use super::value::{Byte, Pointer, Symbol, Target, Value};
use super::{Frame, Machine, Step, unless};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

#[derive(Clone, Copy)]
pub struct List {
    pub is_open: bool,
    /// The serial of the frame whose arguments it goes through.
    source: u32,
    taken: usize,
    /// The serial of the last frame that has used it as a parameter. Once that returns, the list may only be ended.
    borrower: Option<u32>,
}

/// A serial that no frame has, as they count from 1.
const LIBRARY: u32 = 0;

impl<'p> Machine<'p> {
    pub(super) fn start_arguments(&mut self, address: &Value) -> Step<()> {
        let source = self.frame()?.serial;
        self.open_list(address, List { is_open: true, source, taken: 0, borrower: None })
    }

    pub(super) fn copy_arguments(&mut self, address: &Value, original: &Value) -> Step<()> {
        let state = self.state_at(original)?;
        let list = *self.usable_list(state)?;
        self.open_list(address, List { borrower: None, ..list })
    }

    pub(super) fn end_arguments(&mut self, address: &Value) -> Step<()> {
        let (state, own) = (self.state_at(address)?, self.frame()?.serial);
        unless(!matches!(state.target, Target::Arguments { frame, .. } if frame == own), Rule::VariableArgument)?;
        self.list(state)?.is_open = false;
        self.write_bytes(self.pointer(address)?, &vec![Byte::UNSET; self.pointer_size() as usize])
    }

    pub(super) fn next_argument(&mut self, address: &Value, is_a_parameter: bool, ty: TypeId) -> Step<Value> {
        let own = self.frame()?.serial;
        let List { source, taken, .. } = self.as_body(true, |machine| {
            let state = machine.state_at(address)?;
            let list = machine.usable_list(state)?;
            let before = *list;
            list.taken += 1;
            list.borrower = is_a_parameter.then_some(own).or(list.borrower);
            machine.write_state(address, state.moved(1)).map(|()| before)
        })?;
        let argument = self.frame_with(source)?.extra_arguments.get(taken).cloned();
        Ok(argument.filter(|argument| self.may_be_taken_as(argument, ty)).ok_or(Rule::VariableArgument)?.0)
    }

    /// Those that a function such as `vprintf` may take from the list that it is given.
    pub(super) fn remaining_arguments(&mut self, parameter: &Value) -> Step<Vec<Argument>> {
        let state = match self.pointer(parameter)? {
            state @ Pointer { target: Target::Arguments { .. }, .. } => state,
            _ => self.state_at(parameter)?,
        };
        let list = self.usable_list(state)?;
        list.borrower = Some(LIBRARY);
        let List { source, taken, .. } = *list;
        Ok(self.frame_with(source)?.extra_arguments.iter().skip(taken).cloned().collect())
    }

    fn open_list(&mut self, address: &Value, list: List) -> Step<()> {
        let frame = self.frame()?;
        let target = Target::Arguments { frame: frame.serial, list: frame.lists.len() as u32 };
        frame.lists.push(list);
        self.write_state(address, Pointer::to(target, 0).moved(list.taken as i128))
    }

    fn frame_with(&mut self, serial: u32) -> Step<&mut Frame<'p>> {
        Ok(self.frames.iter_mut().rfind(|frame| frame.serial == serial).ok_or(Rule::VariableArgument)?)
    }

    fn list(&mut self, state: Pointer) -> Step<&mut List> {
        let Target::Arguments { frame, list } = state.target else { return Err(Rule::VariableArgument.into()) };
        let list = self.frame_with(frame)?.lists.get_mut(list as usize);
        Ok(list.filter(|list| list.is_open).ok_or(Rule::VariableArgument)?)
    }

    /// Where a `va_list` is passed by value, a callee that uses it leaves the caller's behind.
    fn usable_list(&mut self, state: Pointer) -> Step<&mut List> {
        let List { taken, borrower, .. } = *self.list(state)?;
        let is_spent = borrower.is_some_and(|serial| self.frame_with(serial).is_err());
        unless(is_spent || taken as i64 != state.offset, Rule::VariableArgument)?;
        self.list(state)
    }

    fn write_state(&mut self, address: &Value, state: Pointer) -> Step<()> {
        let bytes = self.bytes_of_pointer(state)?;
        self.write_bytes(self.pointer(address)?, &bytes)
    }

    fn state_at(&mut self, address: &Value) -> Step<Pointer> {
        let bytes = self.read_bytes(self.pointer(address)?, self.pointer_size())?;
        match self.memory.symbol_in(&bytes) {
            Some(Symbol::Pointer(state)) => Ok(state),
            _ => Err(Rule::VariableArgument.into()),
        }
    }
}
