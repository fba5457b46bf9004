//! Objects, their lives, and the symbols that their bytes may hold.

use fnv::FnvHashMap;

use super::Halt;
use super::value::{Byte, ObjectId, Pointer, Symbol, Target, Unknown};
use crate::semantics::program::Origin;
use crate::semantics::rules::Rule;
use crate::semantics::types::{Qualifiers, TypeId};
use crate::semantics::{MOST_BYTES, MOST_SYMBOLS};

pub struct Object {
    pub bytes: Vec<Byte>,
    /// A block from `malloc` or `alloca` has none.
    pub declared_as: Option<TypeId>,
    pub qualifiers: Qualifiers,
    pub alignment: u64,
    pub origin: Origin,
    pub is_address_taken: bool,
}

struct Slot {
    id: ObjectId,
    object: Option<Object>,
}

#[derive(Default)]
pub struct Memory {
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    bytes_in_use: u64,
    symbols: Vec<Symbol>,
    symbol_numbers: FnvHashMap<Symbol, u32>,
}

impl Object {
    /// It gets its bytes when it is added to the memory.
    pub fn untyped(alignment: u64) -> Self {
        let (qualifiers, origin) = (Qualifiers::default(), Origin::Declaration);
        Self { bytes: Vec::new(), declared_as: None, qualifiers, alignment, origin, is_address_taken: false }
    }

    pub fn size(&self) -> i64 {
        self.bytes.len() as i64
    }
}

impl Memory {
    /// Returns a pointer to the new object, all of whose bytes are unset.
    pub fn add(&mut self, mut object: Object, size: u64, is_allocated: bool) -> Result<Pointer, Halt> {
        // An empty object counts too, so that their number is bounded.
        self.bytes_in_use = self.bytes_in_use.saturating_add(size.max(1));
        if self.bytes_in_use > MOST_BYTES {
            return Err(Halt::Exceeds(format!("it needs more than {} MiB of memory", MOST_BYTES >> 20)));
        }
        object.bytes = vec![Byte::UNSET; size as usize];
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            let slot = self.slots.len() as u32;
            self.slots.push(Slot { id: ObjectId { slot, generation: 0, is_allocated }, object: None });
            slot
        });
        let id = ObjectId { slot, generation: self.slots[slot as usize].id.generation.wrapping_add(1), is_allocated };
        self.slots[slot as usize] = Slot { id, object: Some(object) };
        Ok(Pointer::to(Target::Object(id), size))
    }

    pub fn remove(&mut self, id: ObjectId) {
        let slot = &mut self.slots[id.slot as usize];
        if let Some(object) = slot.object.take_if(|_| slot.id == id) {
            self.bytes_in_use -= object.bytes.len().max(1) as u64;
            self.free_slots.push(id.slot);
        }
    }

    /// `None` once its life has ended.
    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        let slot = &self.slots[id.slot as usize];
        slot.object.as_ref().filter(|_| slot.id == id)
    }

    pub fn get_mut(&mut self, id: ObjectId) -> Option<&mut Object> {
        let slot = &mut self.slots[id.slot as usize];
        slot.object.as_mut().filter(|_| slot.id == id)
    }

    pub fn living(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.slots.iter().filter_map(|slot| Some((slot.id, slot.object.as_ref()?)))
    }

    pub fn is_dangling(&self, pointer: Pointer) -> bool {
        pointer.object().is_some_and(|id| self.get(id).is_none())
    }

    /// The object in which `size` bytes at `pointer` lie, unless to access them is undefined.
    pub fn accessible(&self, pointer: Pointer, size: u64) -> Result<(ObjectId, &Object), Rule> {
        let id = match pointer.target {
            Target::Object(id) => id,
            Target::Null => return Err(Rule::NullAccess),
            Target::Number | Target::Function(_) | Target::Arguments { .. } => return Err(Rule::InvalidAccess),
        };
        let object = self.get(id).ok_or(if id.is_allocated { Rule::UseAfterFree } else { Rule::DeadObject })?;
        let end = pointer.offset.saturating_add_unsigned(size);
        if pointer.offset < 0 || end > object.size() {
            return Err(Rule::OutOfBounds);
        }
        if !pointer.is_bytewise && (pointer.offset < pointer.start || end > pointer.end) {
            return Err(Rule::OutOfMember);
        }
        Ok((id, object))
    }

    /// The bytes must be [accessible](Self::accessible).
    pub fn bytes(&self, pointer: Pointer, size: u64) -> &[Byte] {
        let object = pointer.object().and_then(|id| self.get(id));
        object.map_or(&[], |object| &object.bytes[pointer.offset as usize..][..size as usize])
    }

    pub fn bytes_mut(&mut self, pointer: Pointer, size: u64) -> &mut [Byte] {
        let object = pointer.object().and_then(|id| self.get_mut(id));
        object.map_or(&mut [], |object| &mut object.bytes[pointer.offset as usize..][..size as usize])
    }

    pub fn bytes_of(&mut self, symbol: Symbol, size: u64) -> Result<Vec<Byte>, Halt> {
        let symbol = *self.symbol_numbers.entry(symbol).or_insert_with(|| {
            self.symbols.push(symbol);
            self.symbols.len() as u32 - 1
        });
        if self.symbols.len() > MOST_SYMBOLS {
            return Err(Halt::Exceeds(format!(
                "it stores more than {MOST_SYMBOLS} different pointers and long doubles"
            )));
        }
        Ok((0..size as u8).map(|index| Byte::unknown(Unknown::PartOf { symbol, index })).collect())
    }

    /// The symbol that these bytes are the start of, in their order.
    pub fn symbol_in(&self, bytes: &[Byte]) -> Option<Symbol> {
        let Unknown::PartOf { symbol, .. } = bytes.first()?.unknown else { return None };
        let is_in_place =
            |(byte, index): (&Byte, u8)| byte.known == 0 && byte.unknown == Unknown::PartOf { symbol, index };
        bytes.iter().zip(0..).all(is_in_place).then(|| self.symbols[symbol as usize])
    }

    /// The rule that a program breaks when it uses the bits of `byte` that are not known.
    pub fn rule_against(&self, byte: Byte) -> Rule {
        match byte.unknown {
            Unknown::Because(rule) => rule,
            Unknown::PartOf { symbol, .. } => self.symbols[symbol as usize].rule(),
        }
    }

    /// Whether some block is held by no other object.
    pub fn has_lost_a_block(&self) -> bool {
        let mut held = fnv::FnvHashSet::default();
        for (holder, object) in self.living() {
            let symbols = object.bytes.iter().filter(|byte| byte.known == 0).filter_map(|byte| match byte.unknown {
                Unknown::PartOf { symbol, .. } => Some(self.symbols[symbol as usize]),
                Unknown::Because(_) => None,
            });
            held.extend(symbols.filter_map(|symbol| match symbol {
                Symbol::Pointer(pointer) => pointer.object().filter(|id| *id != holder),
                _ => None,
            }));
        }
        self.living().any(|(id, _)| id.is_allocated && !held.contains(&id))
    }
}
