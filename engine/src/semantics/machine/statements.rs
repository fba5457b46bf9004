//! Executes statements.
//!
//! A jump goes out to the innermost statement that holds its label. That one is then entered *at* the label: it skips
//! whatever lies before.

use super::value::Value;
use super::{Halt, Machine, Step};
use crate::semantics::program::{Action, Block, Cleanup, Expression, Label, Loop, Statement, Switch};
use crate::semantics::rules::Rule;
use crate::semantics::types::TypeId;

/// Where the run goes on after a statement.
#[derive(Debug)]
pub enum Flow {
    Next,
    Break,
    Continue,
    Goto(Label),
    Return(Value),
}

fn jump_in(halt: Halt) -> Step<Flow> {
    match halt {
        Halt::Jumps(flow) => Ok(*flow),
        other => Err(other),
    }
}

/// gcc and Clang differ on where a `break` goes from there.
fn no_jump(halt: Halt) -> Halt {
    match halt {
        Halt::Jumps(_) => Halt::Unsupported("a jump out of the head of a loop or a switch".into()),
        other => other,
    }
}

impl Machine<'_> {
    pub(super) fn execute(&mut self, statement: &Statement, mut entry: Option<Label>) -> Step<Flow> {
        loop {
            match self.nested(|machine| machine.act(&statement.action, entry)).or_else(jump_in)? {
                Flow::Goto(label) if statement.labels.contains(&label) => entry = Some(self.jump_to(label)?),
                flow => return Ok(flow),
            }
        }
    }

    fn act(&mut self, action: &Action, entry: Option<Label>) -> Step<Flow> {
        match action {
            Action::Nothing => Ok(Flow::Next),
            Action::Evaluate(_) | Action::Declare { .. } | Action::Return(_) if entry.is_some() => {
                Err(Halt::Unsupported("a jump into an expression".into()))
            }
            Action::Evaluate(expression) => self.value_of(expression).map(|_| Flow::Next),
            Action::Declare { local, initializer, length, cleanup, line } => {
                self.move_to(*line);
                self.full_expression(|machine| machine.declare(*local, initializer.as_ref(), length.as_ref()))?;
                self.frame()?.cleanups.extend(cleanup);
                Ok(Flow::Next)
            }
            Action::Block(block) => self.within(block, |machine| machine.sequence(&block.statements, entry)),
            Action::If(condition, then, otherwise) => {
                let is_true = match entry {
                    Some(label) => then.labels.contains(&label),
                    None => self.holds(condition)?,
                };
                self.execute(if is_true { then } else { otherwise }, entry)
            }
            Action::Loop(repeated) => self.repeat(repeated, entry),
            Action::Switch(switch) => self.switch(switch, entry),
            Action::Labelled(label, statement) => self.execute(statement, entry.filter(|entry| entry != label)),
            Action::Goto(label) => Ok(Flow::Goto(*label)),
            Action::Break => Ok(Flow::Break),
            Action::Continue => Ok(Flow::Continue),
            Action::Return(None) => Ok(Flow::Return(Value::Nothing)),
            Action::Return(Some(expression)) => match self.value_of(expression)? {
                Value::Nothing if expression.ty != TypeId::VOID => Err(Rule::MissingReturnValue.into()),
                value => Ok(Flow::Return(value)),
            },
        }
    }

    fn value_of(&mut self, expression: &Expression) -> Step<Value> {
        self.full_expression(|machine| machine.evaluate(expression))
    }

    fn holds(&mut self, condition: &Expression) -> Step<bool> {
        self.move_to(condition.line);
        self.full_expression(|machine| machine.test(condition))
    }

    fn within<R>(&mut self, block: &Block, work: impl FnOnce(&mut Self) -> Step<R>) -> Step<R> {
        self.start_locals(&block.locals)?;
        let result =
            work(self).and_then(|result| self.clean_up(|it| block.locals.contains(&it.local)).map(|()| result));
        self.end_locals(block.locals.iter().copied());
        result
    }

    /// A jump backwards leaves the scope of what was declared after the label, though not its block.
    fn jump_to(&mut self, label: Label) -> Step<Label> {
        self.clean_up(|cleanup| label < cleanup.first_label).map(|()| label)
    }

    /// Runs the cleanups of the variables whose scope is left, the last one first.
    fn clean_up(&mut self, is_left: impl Fn(&Cleanup) -> bool) -> Step<()> {
        while let Some(frame) = self.frames.last_mut() {
            let all = &frame.function.cleanups;
            let Some(number) = frame.cleanups.pop_if(|number| is_left(&all[*number])) else { break };
            self.value_of(&all[number].call)?;
        }
        Ok(())
    }

    /// A jump between these statements does not leave their block, so its locals live on.
    fn sequence(&mut self, statements: &[Statement], mut entry: Option<Label>) -> Step<Flow> {
        let holder = |label: Label| statements.iter().position(|statement| statement.labels.contains(&label));
        let mut index = entry.and_then(holder).unwrap_or(0);
        while let Some(statement) = statements.get(index) {
            match self.execute(statement, entry.take())? {
                Flow::Next => index += 1,
                Flow::Goto(label) => match holder(label) {
                    Some(target) => (index, entry) = (target, Some(self.jump_to(label)?)),
                    None => return Ok(Flow::Goto(label)),
                },
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, Loop { condition, step, body, tests_first }: &Loop, mut entry: Option<Label>) -> Step<Flow> {
        let mut is_tested = *tests_first && entry.is_none();
        loop {
            if let Some(condition) = condition.as_ref().filter(|_| is_tested)
                && !self.holds(condition).map_err(no_jump)?
            {
                return Ok(Flow::Next);
            }
            match self.execute(body, entry.take())? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => return Ok(Flow::Next),
                flow => return Ok(flow),
            }
            if let Some(step) = step {
                self.value_of(step).map_err(no_jump)?;
            }
            is_tested = true;
        }
    }

    fn switch(&mut self, switch: &Switch, entry: Option<Label>) -> Step<Flow> {
        let entry = if entry.is_some() { entry } else { self.matching_case(switch).map_err(no_jump)? };
        match entry.map(|label| self.execute(&switch.body, Some(label))).transpose()? {
            None | Some(Flow::Break) => Ok(Flow::Next),
            Some(flow) => Ok(flow),
        }
    }

    fn matching_case(&mut self, Switch { subject, cases, default, .. }: &Switch) -> Step<Option<Label>> {
        let integer = self.integer_type(subject.ty)?;
        let number = self.value_of(subject).and_then(|it| Ok(integer.wrapped(self.integer(&it)?)))?;
        let mut number_of = |label| -> Step<i128> {
            let value = self.before_the_run(|machine| machine.value_of(label))?;
            Ok(integer.wrapped(self.integer(&value)?))
        };
        for case in cases {
            let first = number_of(&case.first)?;
            if (first..=case.last.as_ref().map_or(Ok(first), &mut number_of)?).contains(&number) {
                return Ok(Some(case.label));
            }
        }
        Ok(*default)
    }

    pub(super) fn statement_expression(&mut self, block: &Block, ty: TypeId) -> Step<Value> {
        let (statements, last) = match block.statements.split_last() {
            _ if ty == TypeId::VOID => (&block.statements[..], None),
            Some((Statement { action: Action::Evaluate(last), .. }, others)) => (others, Some(last)),
            _ => return Err(Halt::Unsupported("a statement expression whose value has a label".into())),
        };
        // A jump is no error within the block, whose cleanups must still run.
        let run = |machine: &mut Self| match machine.sequence(statements, None)? {
            Flow::Next => match last.map_or(Ok(Value::Nothing), |last| machine.value_of(last)) {
                Ok(value) => Ok(Ok(value)),
                Err(halt) => jump_in(halt).map(Err),
            },
            jump => Ok(Err(jump)),
        };
        self.as_body(false, |machine| machine.within(block, run))?.map_err(|jump| Halt::Jumps(jump.into()))
    }
}
