//! Statements at the edges of objects and of their lifetimes.
//!
//! None casts a pointer, since a byte written into an address would leave what follows to chance.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::planter::{Planter, name_of};
use crate::question::{Type, Value};

const LIBRARY: [(&str, &str); 5] = [
    ("malloc(", "void *malloc(__SIZE_TYPE__);\n"),
    ("realloc(", "void *realloc(void *, __SIZE_TYPE__);\n"),
    ("free(", "void free(void *);\n"),
    ("memset(", "void *memset(void *, int, __SIZE_TYPE__);\n"),
    ("memcpy(", "void *memcpy(void *, const void *, __SIZE_TYPE__);\n"),
];

/// Whole lines that declare the functions which planted statements call.
pub fn declarations_for(statements: &str) -> String {
    LIBRARY.iter().filter(|(call, _)| statements.contains(call)).map(|(_, declaration)| *declaration).collect()
}

/// One of the program's own, half of the time. Only a fault may write to it or free it, since that ends the run.
fn own<'a, T>(planter: &mut Planter<'a>, choices: &'a [T]) -> Option<&'a T> {
    let chosen = choices.choose(planter.rng).filter(|_| planter.is_beyond() && planter.rng.random());
    planter.has_borrowed |= chosen.is_some();
    chosen
}

/// Declares a pointer to a new block of `length` numbers, whose first and last are set.
fn block(planter: &mut Planter, length: i128) -> String {
    let (ty, count) = (name_of(planter.integer_type()), planter.computed(Value::integer(Type::Unsigned, length)));
    let name = planter.declare(|name| format!("{ty} *{name} = malloc(({count}) * sizeof *{name});"));
    planter.first(&format!("if (!{name}) __sherlock_require(0); {name}[0] = 1; {name}[{}] = 1;", length - 1));
    name
}

/// The last index of `length` elements or the next. With `may_be_negative`, also the first or the one before.
fn index(planter: &mut Planter, length: i128, may_be_negative: bool) -> String {
    if may_be_negative && planter.rng.random_ratio(1, 4) {
        return planter.integer(Type::Int, -planter.excess());
    }
    let ty = Some(planter.integer_type()).filter(|ty| length <= ty.limits().1).unwrap_or(Type::Int);
    planter.integer(ty, length - 1 + planter.excess())
}

/// Reads an element of one of the program's arrays whose name `is_wanted`.
fn own_element(planter: &mut Planter, is_wanted: fn(&str) -> bool) -> Option<String> {
    let arrays = Vec::from_iter(planter.material.arrays.iter().filter(|(array, _)| is_wanted(array)));
    let (array, length) =
        arrays.choose(planter.rng).filter(|_| planter.is_beyond() && planter.rng.random_ratio(2, 3))?;
    planter.has_borrowed = true;
    let index = index(planter, (*length).into(), false);
    Some(planter.using(Type::Int, &format!("{array}[{index}] != 0")))
}

fn is_a_variable(array: &str) -> bool {
    !array.contains(['.', '>', '[', '*'])
}

pub fn bounds(planter: &mut Planter) -> Option<String> {
    if let Some(statement) = own_element(planter, is_a_variable) {
        return Some(statement);
    }
    if let Some([pointer, ..]) = own(planter, &planter.material.blocks) {
        return Some(format!("({pointer})[-1] = *{pointer};"));
    }
    let (ty, length) = (name_of(planter.integer_type()), planter.one_of(&[1, 2, 3, 8]));
    let (array, last) = match planter.rng.random_range(0..6) {
        0 | 1 => {
            let block = block(planter, length);
            (block.clone(), format!(" free({block});"))
        }
        2 => (planter.declare(|name| format!("static {ty} {name}[{length}];")), String::new()),
        _ => (planter.declare(|name| format!("{ty} {name}[{length}] = {{0}};")), String::new()),
    };
    let function = planter.one_of(&["memset", "memcpy", "", "", "", ""]);
    if !function.is_empty() && planter.may_use(function) {
        let source = match function {
            "memset" => "0".to_owned(),
            _ => planter.declare(|name| format!("char {name}[80] = {{0}};")),
        };
        let excess = planter.integer(Type::Unsigned, planter.excess());
        return Some(format!("{function}({array}, {source}, {length} * sizeof *{array} + {excess});{last}"));
    }
    let index = index(planter, length, !last.is_empty());
    let place = planter.one_of(&[format!("{array}[{index}]"), format!("(*({array} + {index}))")]);
    Some(planter.accessing(&place) + &last)
}

pub fn member_bounds(planter: &mut Planter) -> Option<String> {
    if let Some(statement) = own_element(planter, |array| !is_a_variable(array)) {
        return Some(statement);
    }
    let (ty, length) = (name_of(planter.integer_type()), planter.one_of(&[2, 3, 5]));
    let record = format!("struct {{ {ty} slots[{length}], after[2]; }}");
    // A program that has arrays in structs has its own to go beyond.
    let may_add_a_struct = planter.material.vocabulary.is_none();
    let array = match planter.rng.random_range(0..4) {
        0 if may_add_a_struct => planter.declare(|name| format!("{record} {name} = {{{{0}}}};")) + ".slots",
        1 if may_add_a_struct => {
            planter.declare(|name| format!("{record} {name} = {{{{0}}}}, *{name}_at = &{name};")) + "_at->slots"
        }
        _ => planter.declare(|name| format!("{ty} {name}[2][{length}] = {{{{0}}}};")) + "[0]",
    };
    let index = index(planter, length, false);
    Some(planter.accessing(&format!("{array}[{index}]")))
}

pub fn null(planter: &mut Planter) -> Option<String> {
    if let Some(place) = own(planter, &planter.material.behind_null) {
        return Some(format!("{place} = 0;"));
    }
    let (ty, is_null) = (name_of(planter.integer_type()), planter.integer(Type::Int, planter.excess()));
    let (target, initial, access) = match planter.rng.random_range(0..3) {
        0 if planter.may_use("struct") => (format!("struct {{ {ty} first, second; }}"), "{0, 0}", "->first"),
        _ => (ty, "0", "[0]"),
    };
    let name = planter.declare(|name| format!("{target} {name} = {initial}, *{name}_at = {is_null} ? 0 : &{name};"));
    Some(planter.accessing(&format!("{name}_at{access}")))
}

/// A block, and a statement that frees it if the planter is beyond the edge.
fn block_and_release(planter: &mut Planter) -> (String, String) {
    let (block, is_freed) = (block(planter, 2), planter.integer(Type::Int, planter.excess()));
    // Through another name for the block, the analyzer must know its heap to see the fault.
    let alias = planter.declare(|name| format!("void *{name} = {block};"));
    let freed = planter.one_of(&[&block, &alias]);
    if planter.may_use("realloc") && planter.rng.random_ratio(1, 3) {
        return (block.clone(), format!("if ({is_freed}) free(realloc({freed}, 64));"));
    }
    (block.clone(), format!("if ({is_freed}) free({freed});"))
}

pub fn use_after_free(planter: &mut Planter) -> Option<String> {
    if let Some([_, alias, place]) = own(planter, &planter.material.blocks) {
        return Some(format!("free({alias}); {place} = 0;"));
    }
    let (block, release) = block_and_release(planter);
    let index = planter.one_of(&[0, 1]);
    let access = planter.accessing(&format!("{block}[{index}]"));
    // An alarm for a second `free` would pass for the one that is missing.
    let last = if planter.is_beyond() { String::new() } else { format!(" free({block});") };
    Some(format!("{release} {access}{last}"))
}

pub fn double_free(planter: &mut Planter) -> Option<String> {
    if let Some([pointer, alias, _]) = own(planter, &planter.material.blocks) {
        return Some(format!("free({alias}); free({pointer});"));
    }
    let (block, release) = block_and_release(planter);
    Some(format!("{release} free({block});"))
}

pub fn leak(planter: &mut Planter) -> Option<String> {
    let (block, is_lost) = (block(planter, 2), planter.integer(Type::Int, planter.excess()));
    Some(match planter.rng.random_range(0..3) {
        0 => format!("if (!{is_lost}) free({block});"),
        1 => format!("if ({is_lost}) {block} = 0; free({block});"),
        _ => {
            // The block is held only by another, which is freed.
            let holder = planter.declare(|name| format!("void **{name} = malloc(sizeof *{name});"));
            format!("if ({holder}) *{holder} = {block}; free({holder}); if (!{is_lost}) free({block});")
        }
    })
}

pub fn unset(planter: &mut Planter) -> Option<String> {
    let (ty, is_set) = (name_of(planter.integer_type()), planter.integer(Type::Int, 1 - planter.excess()));
    let (place, last) = match planter.rng.random_range(0..5) {
        0 => (planter.declare(|name| format!("{ty} {name}[3]; {name}[0] = {name}[2] = 1;")) + "[1]", String::new()),
        1 if planter.may_use("struct") => {
            let record = planter.declare(|name| format!("struct {{ {ty} first, second; }} {name}; {name}.first = 1;"));
            (record + ".second", String::new())
        }
        2 => {
            let block = block(planter, 3);
            (format!("{block}[1]"), format!(" free({block});"))
        }
        _ => (planter.declare(|name| format!("{ty} {name};")), String::new()),
    };
    // MemorySanitizer speaks only when a branch depends on the value.
    Some(format!("if ({is_set}) {place} = 1; if ({place} > 5) {is_set} = 2;{last}"))
}
