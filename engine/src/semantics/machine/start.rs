//! What happens before and after `main`.

use super::memory::Object;
use super::value::{Byte, Pointer, Value};
use super::{Halt, Machine, Step};
use crate::semantics::program::{Body, Origin, Static};
use crate::semantics::types::TypeId;

const PROGRAM_NAME: &[u8] = b"program\0";

impl Machine<'_> {
    /// Returns the status that `main` returns.
    pub(super) fn run_main(&mut self) -> Step<i32> {
        let main = self.program.functions.iter().find(|function| function.name == "main");
        let main = match main.map(|main| &main.body) {
            Some(Body::Defined(main)) => main,
            Some(Body::Unsupported(construct)) => return Err(Halt::Unsupported(construct.clone())),
            _ => return Err(Halt::Unsupported("it has no main".into())),
        };
        self.stream = self.memory.add(Object::untyped(1), 1, false)?;
        self.start_errno()?;
        self.before_the_run(Self::start_statics)?;
        let parameters: Vec<TypeId> = main.locals[..main.parameter_count].iter().map(|it| it.ty).collect();
        let arguments = match parameters[..] {
            [] => Vec::new(),
            [TypeId::INT] => vec![(Value::Integer(1), TypeId::INT)],
            [TypeId::INT, list] if self.types.pointee(list).is_some() => {
                vec![(Value::Integer(1), TypeId::INT), (Value::Pointer(self.argument_list()?), list)]
            }
            _ => return Err(Halt::Unsupported("a main with unusual parameters".into())),
        };
        match self.enter(main, arguments)? {
            // The status of a main that is not of type int is unspecified, but no analyzer is asked about that.
            Value::Nothing => Ok(0),
            status => Ok(i32::from(self.integer(&status)? as u8)),
        }
    }

    fn start_statics(&mut self) -> Step<()> {
        let program = self.program;
        for Static { name, variable, is_defined, initializer } in &program.statics {
            let object = match self.types.size(variable.ty) {
                _ if !is_defined => Err(format!("the variable `{name}`, which it does not define")),
                None => Err(self.types.obstacle(variable.ty)),
                Some(size) => {
                    let size = size.max(initializer.as_ref().map_or(0, |it| it.end(self.types)));
                    let object = self.create(variable, size)?;
                    if initializer.is_none() {
                        self.memory.bytes_mut(object, size).fill(Byte::known(0));
                    }
                    Ok(object)
                }
            };
            self.statics.push(object);
        }
        // A literal's value may be copied into a variable that was declared before it.
        let mut literals_first: Vec<_> = program.statics.iter().enumerate().collect();
        literals_first.sort_by_key(|(_, it)| it.variable.origin == Origin::Declaration);
        for (number, Static { variable, initializer, .. }) in literals_first {
            let (Ok(object), Some(initializer)) = (self.statics[number].clone(), initializer) else { continue };
            match self.full_expression(|machine| machine.initialize(object, variable.ty, initializer)) {
                // That matters only if the run comes to it, which it may do unseen once a pointer leads there.
                Err(Halt::Unsupported(construct)) if !self.is_address_taken(object) => {
                    self.statics[number] = Err(construct)
                }
                result => result?,
            }
        }
        Ok(())
    }

    fn is_address_taken(&self, object: Pointer) -> bool {
        object.object().and_then(|id| self.memory.get(id)).is_some_and(|object| object.is_address_taken)
    }

    /// `argv`, with the program's name alone.
    fn argument_list(&mut self) -> Step<Pointer> {
        let name = self.memory.add(Object::untyped(1), PROGRAM_NAME.len() as u64, false)?;
        self.write_bytes(name, &PROGRAM_NAME.iter().copied().map(Byte::known).collect::<Vec<_>>())?;
        let list = self.memory.add(Object::untyped(self.pointer_size()), 2 * self.pointer_size(), false)?;
        let entries = [self.bytes_of_pointer(name)?, self.bytes_of_pointer(Pointer::NULL)?];
        self.write_bytes(list, &entries.concat())?;
        Ok(list)
    }
}
