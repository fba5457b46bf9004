//! Finds the functions of a file in its unwinding tables, and their basic blocks in their instructions.

use std::ops::Range;

use anyhow::{Context, Result};
use gimli::{BaseAddresses, CieOrFde, EhFrame, LittleEndian, UnwindSection};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic};
use object::{Object, ObjectSection};

use super::elf::Elf;

/// The addresses of each function, in their order. Even a stripped file has them.
pub fn function_ranges(file: &Elf) -> Result<Vec<Range<u64>>> {
    let section = file.section_by_name(".eh_frame").context("it has no unwinding tables")?;
    let text = file.section_by_name(".text").context("it has no code")?;
    let bases = BaseAddresses::default().set_eh_frame(section.address()).set_text(text.address());
    let tables = EhFrame::new(section.data()?, LittleEndian);
    let (mut entries, mut ranges) = (tables.entries(&bases), Vec::new());
    while let Some(entry) = entries.next()? {
        if let CieOrFde::Fde(partial) = entry {
            let function = partial.parse(EhFrame::cie_from_offset)?;
            ranges.push(function.initial_address()..function.end_address());
        }
    }
    // The linker's stubs have entries too.
    ranges.retain(|range| !range.is_empty() && text.address() <= range.start);
    ranges.retain(|range| range.end <= text.address() + text.size());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| later.start < earlier.end);
    Ok(ranges)
}

#[derive(Default)]
struct Decoded {
    /// The addresses at which its blocks begin, in their order.
    block_starts: Vec<u64>,
    /// The targets of its jumps that lie outside of it.
    exits: Vec<u64>,
}

/// The starts of the blocks of each function, which is given by its address and its code. Their addresses must rise.
pub fn blocks_of_each(functions: &[(u64, &[u8])]) -> Vec<Vec<u64>> {
    let decoded = Vec::from_iter(functions.iter().map(|&(address, code)| function(code, address, &[])));
    // A compiler moves what is seldom run into a function of its own, and jumps to the middle of that.
    let mut entries = Vec::from_iter(decoded.iter().flat_map(|function| &function.exits).copied());
    entries.sort_unstable();
    let with_its_entries = |(&(address, code), alone): (&(u64, &[u8]), Decoded)| {
        let [first, end] = [address + 1, address + code.len() as u64].map(|at| entries.partition_point(|it| *it < at));
        if first >= end { alone.block_starts } else { function(code, address, &entries[first..end]).block_starts }
    };
    functions.iter().zip(decoded).map(with_its_entries).collect()
}

/// `entries` are the addresses in it that other functions jump to.
///
/// It has no blocks if it holds anything but instructions, since a breakpoint in data would change what it does.
fn function(code: &[u8], address: u64, entries: &[u64]) -> Decoded {
    let mut decoder = Decoder::with_ip(64, code, address, DecoderOptions::NONE);
    let (mut instruction, mut starts, mut targets) = (Instruction::default(), Vec::new(), entries.to_vec());
    let mut is_an_instruction = vec![false; code.len()];
    let mut begins_a_block = true;
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        if instruction.is_invalid() {
            return Decoded::default();
        }
        is_an_instruction[(instruction.ip() - address) as usize] = true;
        if matches!(instruction.mnemonic(), Mnemonic::Nop | Mnemonic::Int3) {
            continue;
        }
        if std::mem::take(&mut begins_a_block) {
            starts.push(instruction.ip());
        }
        match instruction.flow_control() {
            FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch => {
                targets.push(instruction.near_branch_target());
                begins_a_block = true;
            }
            FlowControl::IndirectBranch | FlowControl::Return | FlowControl::Exception => begins_a_block = true,
            _ => {}
        }
    }
    let mut exits = Vec::new();
    for target in targets {
        let offset = target.wrapping_sub(address) as usize;
        match is_an_instruction.get(offset) {
            Some(true) if code[offset] == super::breakpoints::INT3 => {}
            Some(true) => starts.push(target),
            Some(false) => return Decoded::default(),
            None => exits.push(target),
        }
    }
    starts.sort_unstable();
    starts.dedup();
    Decoded { block_starts: starts, exits }
}
