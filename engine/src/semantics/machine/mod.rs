//! Runs a program on C's abstract machine, and stops at the first thing that C does not define.

mod access;
mod arithmetic;
mod calls;
mod complex;
mod encoding;
mod expressions;
mod floats;
mod library;
mod memory;
mod objects;
mod order;
mod places;
mod pointers;
mod restrict;
mod start;
mod statements;
mod value;
mod variadic;

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Answer, Choice, Ending, Run};
use super::hazards::Hazard;
use super::program::{Definition, Program};
use super::rules::Rule;
use super::types::{Integer, TypeId, Types};
use crate::process::Stop;
use memory::Memory;
use order::Footprint;
use restrict::Promises;
use statements::Flow;
use value::{Hidden, ObjectId, Pointer, Value};
use variadic::List;

/// Why a run does not go on.
#[derive(Debug)]
enum Halt {
    Ends(Box<Ending>),
    /// It leaves a statement expression, and goes on from the statement around that.
    Jumps(Box<Flow>),
    Breaks(Rule),
    Unsupported(String),
    /// It has come to a limit of the interpreter's.
    Exceeds(String),
}

type Step<T> = Result<T, Halt>;

/// One run of a program.
pub struct Execution {
    pub answer: Answer,
    pub choices: BTreeSet<Choice>,
    pub hazards: BTreeSet<Hazard>,
    pub steps: u64,
    /// How often it asked for a block.
    pub allocations: usize,
    pub watched: Watched,
}

/// For each number of a watched expression, its first values.
pub type Watched = BTreeMap<usize, Vec<Seen>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seen {
    Integer(Integer, i128),
    Float(f32),
    Double(f64),
    NoNumber,
}

struct Machine<'p> {
    program: &'p Program,
    types: &'p Types,
    memory: Memory,
    /// For each static of the program, its object, or why it has none.
    statics: Vec<Result<Pointer, String>>,
    frames: Vec<Frame<'p>>,
    footprint: Footprint,
    promises: Promises,
    /// These end with the full expression that made them.
    temporaries: Vec<ObjectId>,
    /// The line at which a pointer to a dead object was first read. A fault that follows from that is named instead.
    dangling_read: Option<u32>,
    /// The objects that hold the arguments of `main`.
    arguments: Vec<ObjectId>,
    /// It stands for the standard output, so that the order of printing counts as any other.
    stream: Pointer,
    output: Vec<u8>,
    errno: Pointer,
    /// Where `strtok` goes on.
    next_token: Option<Pointer>,
    /// The object that `qsort` is sorting. Where an element then lies in it is not known.
    being_sorted: Option<ObjectId>,
    choices: BTreeSet<Choice>,
    hazards: BTreeSet<Hazard>,
    /// A value does not keep whether it is a signalling NaN.
    has_read_a_signalling_nan: bool,
    watched: Watched,
    calls: u32,
    line: u32,
    /// How many statements and expressions are under way, in all frames together.
    depth: usize,
    steps: u64,
    most_steps: u64,
    next_look_at_limits: u64,
    stop: &'p Stop,
    allocations: usize,
    failing_allocations: &'p [usize],
}

struct Frame<'p> {
    function: &'p Definition,
    /// A local has an object while its block runs.
    locals: Vec<Option<Pointer>>,
    /// Those that follow the parameters of a variadic function.
    extra_arguments: Vec<(Value, TypeId)>,
    /// The blocks from `alloca`.
    blocks: Vec<ObjectId>,
    /// No other call has the same.
    serial: u32,
    /// The `va_list`s that it has started or copied.
    lists: Vec<List>,
    /// The numbers of the function's cleanups that are due, in the order of their declarations.
    cleanups: Vec<usize>,
}

impl From<Rule> for Halt {
    fn from(rule: Rule) -> Self {
        Self::Breaks(rule)
    }
}

impl From<Ending> for Halt {
    fn from(ending: Ending) -> Self {
        Self::Ends(ending.into())
    }
}

fn unless(is_broken: bool, rule: Rule) -> Step<()> {
    if is_broken { Err(rule.into()) } else { Ok(()) }
}

/// The allocations whose numbers, from 0, are in `failing_allocations` return null.
pub fn run(program: &Program, most_steps: u64, failing_allocations: &[usize], stop: &Stop) -> Execution {
    let mut machine = Machine {
        program,
        types: &program.types,
        memory: Memory::default(),
        statics: Vec::new(),
        frames: Vec::new(),
        footprint: Footprint::default(),
        promises: Promises::default(),
        temporaries: Vec::new(),
        dangling_read: None,
        arguments: Vec::new(),
        stream: Pointer::NULL,
        output: Vec::new(),
        errno: Pointer::NULL,
        next_token: None,
        being_sorted: None,
        choices: [Choice::TypeSizes(program.types.model)].into(),
        hazards: BTreeSet::new(),
        has_read_a_signalling_nan: false,
        watched: Watched::new(),
        calls: 0,
        line: 0,
        depth: 0,
        steps: 0,
        most_steps,
        next_look_at_limits: 0,
        stop,
        allocations: 0,
        failing_allocations,
    };
    let result = machine.run_main();
    let answer = machine.answer(result);
    let Machine { choices, hazards, steps, allocations, watched, .. } = machine;
    Execution { answer, choices, hazards, steps, allocations, watched }
}

impl<'p> Machine<'p> {
    /// `result` has the status that `main` has returned.
    fn answer(&mut self, result: Step<i32>) -> Answer {
        let follows_from_dangling =
            matches!(result, Err(Halt::Breaks(Rule::UseAfterFree | Rule::DoubleFree | Rule::DeadObject)));
        if let Some(line) = self.dangling_read.filter(|_| !follows_from_dangling) {
            return Answer::Breaks { rule: Rule::DanglingPointer, line };
        }
        let (ending, loses_a_block) = match result {
            Ok(status) => (Ending::Exits(status), self.memory.has_lost_a_block()),
            Err(Halt::Ends(ending)) => (*ending, false),
            Err(Halt::Breaks(rule)) => return Answer::Breaks { rule, line: self.line },
            Err(Halt::Unsupported(construct)) => {
                return Answer::Unsupported { construct, line: self.line, is_a_limit: false };
            }
            Err(Halt::Jumps(_)) => unreachable!("the statement around an expression takes every jump out of it"),
            Err(Halt::Exceeds(construct)) => {
                return Answer::Unsupported { construct, line: self.line, is_a_limit: true };
            }
        };
        let leaves_a_block = self.memory.living().any(|(id, _)| id.is_allocated);
        Answer::Defined(Run { ending, output: std::mem::take(&mut self.output).into(), loses_a_block, leaves_a_block })
    }

    /// What goes wrong within a header is blamed on the line that led there.
    fn move_to(&mut self, line: u32) {
        if line != 0 {
            self.line = line;
        }
    }

    fn relies_on(&mut self, choice: Choice) {
        self.choices.insert(choice);
    }

    fn note_if(&mut self, occurs: bool, hazard: Hazard) {
        if occurs {
            self.hazards.insert(hazard);
        }
    }

    /// For what a compiler evaluates. An analyzer may check that or not: it drops an object that nothing uses.
    fn before_the_run<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let of_the_run = std::mem::take(&mut self.hazards);
        let result = evaluate(self);
        let of_the_constant = std::mem::replace(&mut self.hazards, of_the_run);
        self.note_if(of_the_constant.contains(&Hazard::LossyConversion), Hazard::LossyConstant);
        self.note_if(of_the_constant.contains(&Hazard::NonFinite), Hazard::NonFinite);
        result
    }

    fn spend(&mut self, steps: u64) -> Step<()> {
        const BETWEEN_LOOKS: u64 = 1 << 16;
        self.steps += steps;
        if self.steps <= self.next_look_at_limits {
            return Ok(());
        }
        self.next_look_at_limits = self.most_steps.min(self.steps + BETWEEN_LOOKS);
        if self.steps > self.most_steps || self.stop.is_raised() {
            return Err(Halt::Exceeds(format!("it runs for more than {} steps", self.most_steps)));
        }
        Ok(())
    }

    /// Work on many bytes at once costs about a step for each word.
    fn spend_on_bytes(&mut self, count: u64) -> Step<()> {
        self.spend(count / 8)
    }

    /// For a search through a type of this [weight](Types::weight).
    fn spend_on_members(&mut self, weight: u64) -> Step<()> {
        self.spend(weight / 16)
    }

    /// Does `work` one level deeper, at the cost of a step.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.spend(1)?;
        if self.depth >= super::MOST_DEPTH {
            return Err(Halt::Exceeds("its calls and expressions nest too deep".into()));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn frame(&mut self) -> Step<&mut Frame<'p>> {
        self.frames.last_mut().ok_or_else(|| Halt::Unsupported("a local in the initializer of a static".into()))
    }

    fn obstacle(&self, ty: TypeId) -> Halt {
        Halt::Unsupported(self.types.obstacle(ty))
    }

    fn size_of(&self, ty: TypeId) -> Step<u64> {
        self.types.size(ty).ok_or_else(|| self.obstacle(ty))
    }

    fn pointer_size(&self) -> u64 {
        self.types.model.pointer_size()
    }

    fn integer_type(&self, ty: TypeId) -> Step<Integer> {
        self.types.integer(ty).ok_or_else(|| self.obstacle(ty))
    }

    /// Why `value` cannot be used as the number or the pointer that is needed.
    fn unusable(&self, value: &Value) -> Halt {
        match value {
            Value::Nothing => Rule::MissingReturnValue.into(),
            Value::Hidden(Hidden::Byte(byte)) => self.memory.rule_against(*byte).into(),
            Value::Hidden(Hidden::Sign(sign)) => sign.rule().into(),
            Value::Hidden(Hidden::Address(_)) => Rule::Address.into(),
            Value::Huge(_) => Halt::Unsupported("this use of a number beyond 127 bits".into()),
            _ => Halt::Unsupported("an operand of an unusual type".into()),
        }
    }

    fn integer(&self, value: &Value) -> Step<i128> {
        match value {
            Value::Integer(number) => Ok(*number),
            other => Err(self.unusable(other)),
        }
    }

    /// The same for every integer, but a huge one comes out negative.
    fn bits(&self, value: &Value) -> Step<i128> {
        match value {
            Value::Huge(number) => Ok(*number as i128),
            other => self.integer(other),
        }
    }

    fn float(&self, value: &Value) -> Step<f64> {
        match value {
            Value::Float(number) => Ok(*number),
            other => Err(self.unusable(other)),
        }
    }

    fn pointer(&self, value: &Value) -> Step<Pointer> {
        match value {
            Value::Pointer(pointer) => Ok(*pointer),
            other => Err(self.unusable(other)),
        }
    }
}
